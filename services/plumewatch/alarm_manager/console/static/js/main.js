import { onKeys } from "./keys.js";
import { onAlarms, startPolling } from "./live.js";
import { alarmPage } from "./pages/alarm/page.js";
import { camerasPage } from "./pages/cameras.js";
import { dronePage } from "./pages/drone.js";
import { exclusionsPage } from "./pages/exclusions.js";
import { historyPage } from "./pages/history.js";
import { overviewPage } from "./pages/overview.js";
import { silencesPage } from "./pages/silences.js";
import { systemPage } from "./pages/system.js";
import { viewPage } from "./pages/view.js";
import { startRouter } from "./router.js";
import { drawBanners } from "./shell/banners.js";
import { drawHeader } from "./shell/header.js";
import { drawQueue, goToLongestWaiting, step } from "./shell/queue.js";
import { soundIfDue } from "./shell/sound.js";
import { every } from "./timers.js";

function drawShell() {
  drawHeader();
  drawBanners();
  drawQueue();
  soundIfDue();
}

// console/pages.py lists the same paths.
startRouter([
  [/^\/$/, overviewPage],
  [/^\/alarms\/([^/]+)$/, alarmPage],
  [/^\/cameras$/, camerasPage],
  [/^\/cameras\/([^/]+\/[^/]+)$/, viewPage],
  [/^\/silences$/, silencesPage],
  [/^\/exclusions$/, exclusionsPage],
  [/^\/history$/, historyPage],
  [/^\/drone$/, dronePage],
  [/^\/system$/, systemPage],
]);
startPolling();
every(1, drawShell);
onAlarms(drawShell);
addEventListener("navigated", drawShell);
onKeys({ n: goToLongestWaiting, j: () => step(1), k: () => step(-1) });
