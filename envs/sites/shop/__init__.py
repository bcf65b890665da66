"""Harbor Goods: a general store on django-oscar, with its staff dashboard."""
