const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

const PATHS = {
  agent: "M5 8h14v11H5zM12 8V4M9.5 12.5v2M14.5 12.5v2M2 12v3M22 12v3",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  app: "M13 3 5 13.5h6.5L11 21l8-10.5h-6.5z",
  back: "M15 6l-6 6 6 6",
  ban: `${RING}M5.7 5.7l12.6 12.6`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  command: "M5 7l5 5-5 5M13 17h6",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  down: "M6 9l6 6 6-6",
  edit: "M4 20l1-4L16.5 4.5l3 3L8 19zM14 7l3 3",
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.1`,
  machine: "M4 5h16v11H4zM9 20h6M12 16v4",
  minus: "M6 12h12",
  pause: "M9 6v12M15 6v12",
  play: "M7 5v14l12-7z",
  plus: "M12 5v14M5 12h14",
  prompt: "M4 5h16v11h-9l-4 4v-4H4z",
  schedule: "M4 6h16v14H4zM4 11h16M8 3v5M16 3v5",
  share: "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7",
  spinner: "M12 4a8 8 0 1 1-8 8",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  up: "M6 15l6-6 6 6",
  webhook: "M21 3 3 10.5l7.5 3 3 7.5zM21 3 10.5 13.5",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
