// Showing a deadline in the reader's own time zone, with the time that is left.

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

function timeLeft(seconds) {
  const largest = UNITS.findIndex(([, length]) => seconds >= length);
  const parts = UNITS.slice(largest, largest + 2).flatMap(([unit, length]) => {
    const number = Math.floor(seconds / length);
    seconds -= number * length;
    return number ? [`${number} ${unit}${number === 1 ? "" : "s"}`] : [];
  });
  return parts.join(" and ");
}

function showDeadlines() {
  for (const time of document.querySelectorAll("time.deadline")) {
    const moment = new Date(time.dateTime);
    const seconds = Math.floor((moment - Date.now()) / 1000);
    const local = moment.toLocaleString("en-GB", {
      weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
    });
    const text = `${local}, ${seconds > 0 ? `in ${timeLeft(seconds)}` : "which has passed"}`;
    if (time.textContent !== text) time.textContent = text;
  }
}

addEventListener("DOMContentLoaded", () => {
  showDeadlines();
  setInterval(showDeadlines, 1000);
});
