export function Logo() {
  return (
    <span className="inline-flex items-center gap-2 text-base font-semibold tracking-tight">
      <svg aria-hidden viewBox="0 0 24 24" className="size-6">
        <rect width="24" height="24" rx="6" className="fill-accent" />
        <path
          d="M4.5 7.5h4c4 0 3 5 7 5h4M4.5 12H7c4 0 3 5 7 5h5.5"
          fill="none"
          strokeWidth="2"
          strokeLinecap="round"
          className="stroke-on-accent"
        />
      </svg>
      Spillway
    </span>
  );
}
