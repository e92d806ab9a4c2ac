// Polls this page, which has status 202 while the seat request is pending, and reloads it once answered.

{
  const POLL_INTERVAL_MS = 1500;
  const TIMEOUT_MS = 10000;

  async function pollRequest() {
    const options = { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(location.href, options).catch(() => null);
    const isAnswered = response?.type === "opaqueredirect" || [200, 404].includes(response?.status);
    if (isAnswered) location.reload();
    setTimeout(pollRequest, isAnswered ? TIMEOUT_MS : POLL_INTERVAL_MS);
  }

  setTimeout(pollRequest, POLL_INTERVAL_MS);
}
