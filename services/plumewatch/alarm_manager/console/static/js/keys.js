/** Single-key shortcuts, until `signal` is aborted. Typing and held keys never set one off. */
export function onKeys(actions, signal) {
  function pressed(event) {
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    // By place as well as by name, so that the digits need no Shift on a French keyboard.
    const action = actions[event.key.toLowerCase()] ?? actions[/^Digit(\d)$/.exec(event.code)?.[1]];
    if (!action) return;
    event.preventDefault();
    action();
  }
  document.addEventListener("keydown", pressed, { signal });
}
