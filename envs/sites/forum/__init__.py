"""Harbor Community: the shop's customers talk, on django-machina."""
