const EXAMPLE = `queues:
  product-import:
    class: batch
    pool: heavy
    timeout: 10m
    budgetPerDay: $250
pools:
  heavy:
    slots: 12
    reserved:
      interactive: 25%
resources:
  openai:
    tokensPerMinute: 200k`;

export function FormatGuide() {
  return (
    <section aria-label="How it is written" className="flex flex-col gap-3 card p-4">
      <h2 className="font-semibold">How it is written</h2>
      <p className="text-muted">
        What the file leaves out has its default. Durations, parts and money carry their units.
        Comments are not stored.
      </p>
      <pre className="rounded-lg bg-sunken p-3 text-xs leading-5">{EXAMPLE}</pre>
      <p className="text-muted">
        To keep it in git, download it and run{" "}
        <code className="text-xs whitespace-nowrap text-ink">spillway config apply</code>.
      </p>
    </section>
  );
}
