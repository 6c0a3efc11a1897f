// Formatting of numbers, times and statistics for display.

export const formatNumber = (value) => value.toLocaleString("en");
export const formatCount = (value, noun) => `${formatNumber(value)} ${noun}${value === 1 ? "" : "s"}`;
export const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;
export const formatDate = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString("en", { dateStyle: "medium" });
export const formatLanguagePair = ({ source, target }) => (source ? `${source.name} to ${target.name}` : "");
export const formatDropped = (dropped) =>
  dropped.map(({ count, reason }) => `Left out ${formatNumber(count)}: ${reason}.`);

export function formatDuration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatEffort(job) {
  if (!job.confirmed) return job.seconds ? `${formatDuration(job.seconds)} of editing` : "";
  return `${formatDuration(job.seconds)} of editing, ${formatPercent(job.edits / job.characters)} of characters changed`;
}
