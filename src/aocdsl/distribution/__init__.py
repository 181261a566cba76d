"""`aocdsl build`: a language in a form that can be handed on. Each form is a module with `build(parcel, folder)`."""
