export const byId = (id) => document.getElementById(id);

/** A new element. A child that is a string becomes text, and never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Keep a phone's keyboard from correcting code. */
export function forCode(field) {
  field.spellcheck = false;
  for (const name of ["autocapitalize", "autocomplete", "autocorrect"]) field.setAttribute(name, "off");
  return field;
}
