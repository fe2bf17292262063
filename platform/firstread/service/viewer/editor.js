// A plain text box, so that what is copied is what is seen. Its marks are drawn on a copy that lies behind it.

import { byId, element } from "./page.js";

const [frame, behind] = [byId("editor"), byId("draft-marks")];
export const box = () => byId("draft");

/** In a new box: undo must never bring back another patient's words. */
export function startEditing(text, editable) {
  const fresh = Object.assign(box().cloneNode(), { value: text, disabled: !editable });
  fresh.setSelectionRange(0, 0);
  box().replaceWith(fresh);
  frame.scrollTop = 0;
}

/** As if it were typed, so that Ctrl+Z undoes it. The focus stays where it is. */
export function changeText(text) {
  const [old, focused] = [box().value, document.activeElement];
  if (text === old) return;
  let [same, sameAtEnd] = [0, 0];
  while (old[same] === text[same]) same++;
  while (same + sameAtEnd < Math.min(old.length, text.length) && old.at(-1 - sameAtEnd) === text.at(-1 - sameAtEnd))
    sameAtEnd++;
  box().focus({ preventScroll: true });
  box().setSelectionRange(same, old.length - sameAtEnd);
  const typed = text.slice(same, text.length - sameAtEnd);
  document.execCommand(typed ? "insertText" : "delete", false, typed);
  if (focused === box()) return;
  box().blur();
  focused.focus({ preventScroll: true });
}

/** `marks` are in order, and each has a `start`, an `end` and its element's `properties`. */
export function showMarks(marks) {
  const text = box().value;
  const parts = marks.flatMap(({ start, end, properties }, index) => [
    text.slice(marks[index - 1]?.end ?? 0, start),
    element("span", properties, text.slice(start, end)),
  ]);
  // An empty last line takes no height without the line break.
  behind.replaceChildren(...parts, `${text.slice(marks.at(-1)?.end ?? 0)}\n`);
}

export function selectMark({ start, end }, index) {
  box().focus({ preventScroll: true });
  box().setSelectionRange(start, end);
  behind.children[index].scrollIntoView({ block: "nearest" });
}

export function copyText() {
  // navigator.clipboard is missing from a page served over plain HTTP to another machine.
  document.addEventListener(
    "copy",
    (event) => {
      event.clipboardData.setData("text/plain", box().value);
      event.preventDefault();
    },
    { once: true },
  );
  return document.execCommand("copy");
}
