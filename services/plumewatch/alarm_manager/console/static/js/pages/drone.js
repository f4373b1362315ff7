// Drop an aerial image to see its fire and smoke, and raise an alarm from it if need be.

import { apiUrl, request } from "../api.js";
import { draw, h } from "../dom.js";
import { attempt } from "../shell/toast.js";
import { may } from "../site.js";
import { alarmHref } from "../widgets/alarms.js";
import { button, panel } from "../widgets/controls.js";
import { frame, maskLayer } from "../widgets/frame.js";
import { count, plain } from "../words.js";

const MOST_MIB = 64;
const TIMEOUT_S = 300;
const KINDS = ["fire", "smoke"];

export function dronePage(page, { signal }) {
  const result = h("div", { "aria-live": "polite" });
  const picker = h("input", {
    type: "file",
    accept: "image/*",
    onchange: () => take(picker.files[0]),
  });
  const about = `JPEG, PNG, WebP, TIFF or BMP, up to ${MOST_MIB} MiB. It is not kept unless you raise an alarm from it.`;
  let latest,
    urls = [];
  page.append(h("h1", "Drone image"));
  if (!may("infer"))
    return page.append(h("p.notice", "Only an operator or an admin can segment images."));
  page.append(
    h(
      "label.drop",
      h("strong", "Drop an image here, or choose one"),
      h("span.muted", about),
      picker,
    ),
    result,
  );

  // Anywhere in the window: a browser would open a file that misses, in the console's place.
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener(
    "drop",
    (event) => {
      event.preventDefault();
      take(event.dataTransfer.files[0]);
    },
    { signal },
  );
  signal.addEventListener("abort", forget);

  function forget() {
    for (const url of urls.splice(0)) URL.revokeObjectURL(url);
  }

  function urlOf(blob) {
    urls.push(URL.createObjectURL(blob));
    return urls.at(-1);
  }

  async function take(file) {
    if (!file) return;
    [latest, picker.value] = [file, ""];
    forget();
    draw(result, h("p.notice", `Segmenting ${file.name}…`));
    try {
      if (file.size > MOST_MIB * 2 ** 20) throw new Error(`it is over ${MOST_MIB} MiB`);
      const url = urlOf(file);
      const [reply, isShowable] = await Promise.all([segment(file), canShow(url)]);
      if (file === latest) draw(result, findings(file, isShowable && url, reply, urlOf));
    } catch (error) {
      if (file === latest)
        draw(result, h("p.problem", `${file.name} was not segmented: ${error.message}`));
    }
  }
}

function segment(file, report_alarm) {
  return request(
    apiUrl("/segmentations", { report_alarm }),
    { method: "POST", body: file },
    TIMEOUT_S,
  );
}

function canShow(src) {
  return new Promise((tell) =>
    h("img", { onload: () => tell(true), onerror: () => tell(false), src }),
  );
}

function findings(file, url, { segmentation, no_position }, urlOf) {
  const found = KINDS.filter((kind) => segmentation[kind].regions.length);
  const png = (kind) => `data:image/png;base64,${segmentation[kind].png}`;
  const download = (href, suffix, text) =>
    h("a.button", { href, download: `${file.name.replace(/\.\w+$/, "")}.${suffix}` }, text);
  const extent = ({ regions, coverage }) => {
    const percent = coverage < 0.001 ? "under 0.1" : (100 * coverage).toFixed(1);
    return regions.length
      ? `${count(regions.length, "region")}, ${percent}% of the image`
      : "none found";
  };
  return h(
    "div.columns.wide-left",
    frame(
      { ...segmentation, url, label: "The image with its masks" },
      found.toReversed().map((kind) => maskLayer(kind, png(kind), segmentation)),
    ),
    panel(
      file.name,
      KINDS.map((kind) =>
        h(
          "p.legend",
          h("span", { class: kind }, h("strong", plain(kind)), `: ${extent(segmentation[kind])}`),
        ),
      ),
      !url && h("p.muted", "A browser cannot show this format, so only the masks are drawn."),
      no_position && h("p.muted", `No position: ${no_position}`),
      h(
        "div.row",
        found.map((kind) => download(png(kind), `${kind}.png`, `${plain(kind)} mask`)),
        found.length > 0 &&
          segmentation.geojson &&
          download(urlOf(new Blob([segmentation.geojson])), "geojson", "GeoJSON"),
      ),
      found.length > 0 &&
        may("report") &&
        h(
          "div",
          button("Raise an alarm from it", (event) => report(file, event.currentTarget), {
            class: "primary",
          }),
        ),
    ),
  );
}

async function report(file, control) {
  control.disabled = true;
  const reply = await attempt(segment(file, true), "Reported. The alarm will join the queue.");
  control.disabled = false;
  if (reply)
    control.replaceWith(
      h("a.button", { href: alarmHref({ id: reply.alarm_id }) }, "Open the alarm"),
    );
}
