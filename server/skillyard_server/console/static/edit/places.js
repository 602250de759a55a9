// The server says where a fault is by file and key. The form's user knows those places by their labels.
import { skillName } from "../catalogue.js";
import { language, t } from "../words.js";

function label(path) {
  const [first, ...rest] = path.split(".");
  const list = t(`list.${first}`, {}, "");
  return list && rest.length ? `${list}“${rest.join(".")}”` : t(`key.${path}`, {}, path);
}

function file(_, id) {
  return id && skillName(id) !== id ? `“${skillName(id)}”：` : "";
}

export function withPlaces(message) {
  if (language !== "zh") return message;
  return message.replace(/^(?:pack|cards\/([\w.-]+))\.yaml(?:: |：)/gm, file).replace(/(?<=^|[：；])[a-z][^\s：；]*(?=：)/gm, label);
}
