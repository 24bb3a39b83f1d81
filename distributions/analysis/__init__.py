"""Every rule from calls to answers. It needs no Django, and every interface calls it."""
