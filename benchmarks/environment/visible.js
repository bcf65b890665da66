// What a person sees in the viewport, found by hit testing. It shares no code with the observer.

() => {
  const shows = (node, box) => {
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    if (box.width < 2 || box.height < 2) return false;
    if (!node.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    return node.contains(document.elementFromPoint(x, y));
  };

  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const words = [...node.data.matchAll(/\S+/g)].filter(({ index, 0: word }) => {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      return [...range.getClientRects()].some((box) => shows(node.parentElement, box));
    });
    if (words.length) texts.push(words.join(" "));
  }

  const controls = [];
  const usual = "a[href], button, input, select, textarea, summary, [onclick], [role=button], [contenteditable=true]";
  for (const node of document.querySelectorAll(usual)) {
    if (![...node.getClientRects()].some((box) => shows(node, box))) continue;
    const { left, top, width, height } = node.getBoundingClientRect();
    controls.push({ html: node.outerHTML.slice(0, 120), href: node.href ?? "", box: [left, top, width, height] });
    const value = node.matches("select") ? node.selectedOptions[0]?.label : node.value;
    if (value && node.matches("select, input:is([type=text], [type=number], [type=submit])")) texts.push(value);
  }
  return { texts, controls };
}
