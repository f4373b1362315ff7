// A worker, because a browser slows a hidden page's own timers to one a minute.
setInterval(() => postMessage(null), 500);
