// Preselects the browser's time zone for a new account.
const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
const select = document.querySelector("select[data-browser-zone]");

if (select instanceof HTMLSelectElement && [...select.options].some((option) => option.value === timeZone)) {
  select.value = timeZone;
}
