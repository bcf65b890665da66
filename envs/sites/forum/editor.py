from machina.forms.widgets import MarkdownTextareaWidget


class OfflineEditor(MarkdownTextareaWidget):  # type: ignore[misc]
    """Machina's editor with our own starter script: the original fetches icons from a CDN."""

    class Media:
        extend = ("css",)
        js = ("machina/build/js/vendor/easymde.min.js", "editor.js")
