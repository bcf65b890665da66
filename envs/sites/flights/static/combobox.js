// Airport suggestions, after the ARIA combobox pattern.

const DEBOUNCE_MS = 120;

function suggestAirports(input) {
  const list = document.getElementById(input.getAttribute("aria-controls"));
  let timer;
  let request;
  let active = -1;

  function highlight(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function show(places) {
    list.replaceChildren(...places.map(toOption));
    list.hidden = places.length === 0;
    input.setAttribute("aria-expanded", !list.hidden);
    highlight(-1);
  }

  function toOption(place, index) {
    const option = document.createElement("li");
    const detail = document.createElement("small");
    detail.textContent = place.detail;
    option.id = `${list.id}-${index}`;
    option.setAttribute("role", "option");
    option.append(place.label, " ", detail);
    option.addEventListener("click", () => {
      input.value = place.label;
      close();
    });
    return option;
  }

  function forgetPending() {
    clearTimeout(timer);
    request?.abort();
  }

  function close() {
    forgetPending();
    show([]);
  }

  async function lookUp() {
    request = new AbortController();
    try {
      const query = new URLSearchParams({ q: input.value });
      const response = await fetch(`/airports?${query}`, { signal: request.signal });
      show(await response.json());
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  input.addEventListener("input", () => {
    forgetPending();
    input.removeAttribute("aria-invalid");
    timer = setTimeout(lookUp, DEBOUNCE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.key === "Escape") close();
    else if (event.key === "ArrowDown" && count) highlight((active + 1) % count);
    else if (event.key === "ArrowUp" && count) highlight((active < 1 ? count : active) - 1);
    else if (event.key === "Enter" && active >= 0) list.children[active].click();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  // Keeps the focus in the field, so that the list is still there for the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

document.querySelectorAll("[role=combobox]").forEach(suggestAirports);
