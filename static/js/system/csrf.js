/** Read at each request, because signing in again in another tab changes it. */
export function csrfHeader() {
  return { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" };
}
