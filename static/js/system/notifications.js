// Asks for news only while the page can be seen, so a toast is never spent on a hidden tab.
const EVERY_MS = 5000;

function check() {
  if (!document.hidden) document.getElementById("notification-check")?.dispatchEvent(new Event("check"));
}

setInterval(check, EVERY_MS);
document.addEventListener("visibilitychange", check);
addEventListener("online", check);

// The size of the team's queue leads the tab's title, so that it is seen from another tab.
let shownSize = "";

function showQueueSize() {
  const size = Number(document.getElementById("queue-size")?.textContent ?? 0);
  const title = document.title.startsWith(shownSize) ? document.title.slice(shownSize.length) : document.title;
  shownSize = size ? `(${size}) ` : "";
  document.title = shownSize + title;
}

document.addEventListener("htmx:afterSettle", showQueueSize);
showQueueSize();
