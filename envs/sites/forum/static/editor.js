window.addEventListener("load", () => {
  for (const element of document.querySelectorAll("textarea.machina-mde-markdown")) {
    new window.EasyMDE({
      element,
      autoDownloadFontAwesome: false,
      spellChecker: false,
      toolbar: ["bold", "italic", "heading", "|", "quote", "unordered-list", "ordered-list", "link"],
    });
  }
});
