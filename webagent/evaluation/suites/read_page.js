// What a check reads of a page: its HTTP status, and a property of the first element that matches.
((selector, property) => {
  const read = (element) => {
    if (property) return `${element[property] ?? ""}`;
    if (element.matches("select")) return element.selectedOptions[0]?.label ?? "";
    return element.matches("input, textarea") ? element.value : element.innerText;
  };
  const element = document.querySelector(selector);
  const status = performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0;
  return [status, element && read(element)];
})
