import { h } from "../dom.js";

const element = document.getElementById("toast");

/** Good news goes by itself. A failure stays until it is closed or something else is said. */
export function toast(text, isFailure = false) {
  const close = isFailure && h("button.small", { onclick: () => message.remove() }, "Close");
  const message = h("p", { class: isFailure && "failure" }, text, close);
  element.replaceChildren(message);
  if (!isFailure) setTimeout(() => message.remove(), 4000);
}

/** Waits for a change to be made, says how it went, and returns its reply or undefined. */
export async function attempt(change, success) {
  try {
    const reply = await change;
    toast(success);
    return reply;
  } catch (error) {
    // With no reply, the server may have made the change all the same.
    toast(`${error.status ? "Not done" : "Not confirmed"}: ${error.message}`, true);
  }
}
