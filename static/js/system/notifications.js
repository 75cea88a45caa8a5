// Asks for news only while the page can be seen, so a toast is never spent on a hidden tab.
const EVERY_MS = 5000;

function check() {
  if (!document.hidden) document.getElementById("notification-check")?.dispatchEvent(new Event("check"));
}

setInterval(check, EVERY_MS);
document.addEventListener("visibilitychange", check);
addEventListener("online", check);
