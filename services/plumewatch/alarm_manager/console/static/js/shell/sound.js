// Chimes at each new alarm, and again while one waits or the connection is lost.

import { isLost, openAlarms } from "../live.js";

const REPEAT_MS = 20_000;
const ALARM_HZ = [660, 880, 660, 880];
const LOST_HZ = [440, 330, 220];
let audio = localStorage.getItem("sound") ? new AudioContext() : null;
let heard = new Set();
let chimedAt = -Infinity;

// After a reload, a browser stays mute until the page is touched.
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio?.resume());

export function soundState() {
  if (!audio) return "off";
  return audio.state === "running" ? "on" : "blocked";
}

export async function toggleSound() {
  if (soundState() === "on") {
    localStorage.removeItem("sound");
    audio.close();
    audio = null;
    return;
  }
  localStorage.setItem("sound", "on");
  audio ??= new AudioContext();
  await audio.resume();
  chime([660]);
}

export function soundIfDue() {
  if (soundState() !== "on") return;
  const causes = isLost() ? ["lost"] : openAlarms().map((alarm) => alarm.id);
  const isNew = causes.some((cause) => !heard.has(cause));
  heard = new Set(causes);
  if (isNew || (causes.length && performance.now() - chimedAt > REPEAT_MS)) {
    chimedAt = performance.now();
    chime(isLost() ? LOST_HZ : ALARM_HZ);
  }
}

function chime(notesHz) {
  notesHz.forEach((frequency, place) => {
    const start = audio.currentTime + 0.22 * place;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}
