// The controls of a MiniWoB page that a click would reach, found without any contender's help.

() => {
  const listens = (node) => node.onclick || node.__onclick || globalThis.jQuery?._data(node, "events")?.click;
  const usual = "input, textarea, button, a, [role=tab], .ui-menu-item";
  const textual = "textarea, input:is(:not([type]), [type=text], [type=password])";
  const unfit = "select, #query *, #sync-task-cover, :disabled, input:not([type=checkbox], [type=radio], [type=submit])";
  return [...document.body.querySelectorAll("*")].flatMap((node) => {
    if (!node.matches(usual) && !listens(node)) return [];
    if (node.matches(unfit) && !node.matches(`:is(${textual}):enabled`)) return [];
    const [box] = node.getClientRects();
    if (!box || node.querySelector(usual)) return [];
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2].map(Math.floor);
    if (x >= 160 || y >= 210 || !node.contains(document.elementFromPoint(x, y))) return [];
    return {
      label: `${node.localName} ${node.textContent.trim().slice(0, 40)}`,
      takes_text: node.matches(textual) && !node.readOnly && !node.value,
      x,
      y,
      bid: node.getAttribute("bid"),
      wob_ref: node.dataset.wob_ref ?? null,
    };
  });
}
