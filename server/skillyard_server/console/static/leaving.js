// Lets the page that is shown ask before it is left, by a link, by signing out or by closing the tab.
let question = () => null;

// `asked()` gives the question, or nothing while leaving would lose nothing. It lapses with the page.
export function askBeforeLeaving(asked) {
  question = asked;
}

export function forgetQuestion() {
  question = () => null;
}

export function mayLeave() {
  const text = question();
  if (text && !confirm(text)) return false;
  forgetQuestion();
  return true;
}

addEventListener("beforeunload", (event) => question() && event.preventDefault());
