// What a check reads of a page: a property of the first element that matches, if one does.
((selector, property) => {
  const element = document.querySelector(selector);
  if (!element) return null;
  if (property) return `${element[property] ?? ""}`;
  if (element.matches("select")) return element.selectedOptions[0]?.label ?? "";
  return element.matches("input, textarea") ? element.value : element.innerText;
})
