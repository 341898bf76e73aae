// The reviewer's console.

import { moveFocus } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { startConsole } from "../shell/shell.js";
import { Desk } from "./desk.js";
import { ZOOM_STEP } from "./viewer.js";

const POLL_MS = 20_000;
const ZOOMS = { "+": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };

function shortcutsOf(desk) {
  const shortcut = (keys, en, ru, run) => ({ keys: keys.split(" "), label: words(en, ru), run });
  const repeating = (...parts) => ({ ...shortcut(...parts), repeats: true });
  const onOpen = (run) => (key) => desk.dossier && !desk.isBusy && run(desk.dossier, key);
  const walk = (by) => () => {
    const inQueue = !desk.dossier || desk.queue.view.contains(document.activeElement);
    moveFocus(inQueue ? desk.queue.rows : desk.dossier.fields.boxes, by);
  };
  const tick = onOpen(({ fields }) => fields.view.querySelector("input:focus")?.click());
  const toFields = onOpen(({ fields }) => fields.boxes[0].focus());
  const leaf = onOpen(({ viewer }, key) => viewer.step(key === "→" ? 1 : -1));
  const zoom = onOpen(({ viewer }, key) => viewer.picture?.zoom(ZOOMS[key]));
  const turn = onOpen(({ viewer }) => viewer.picture?.turn());
  const toScan = onOpen(({ viewer }) => viewer.focus());
  return [
    shortcut("N", "Take the next request", "Взять следующую заявку", () => desk.next()),
    repeating("J ↓", "Next field or request", "Следующее поле или заявка", walk(1)),
    repeating("K ↑", "Previous field or request", "Предыдущее поле или заявка", walk(-1)),
    shortcut("X", "Tick the field as faulty", "Отметить ошибку в поле", tick),
    shortcut("← →", "Previous or next page", "Предыдущая или следующая страница", leaf),
    repeating("+ - 0", "Zoom in, zoom out, fit", "Увеличить, уменьшить, вписать", zoom),
    shortcut("T", "Turn the page round", "Повернуть страницу", turn),
    shortcut("Q", "Go to the queue", "Перейти к очереди", () => desk.queue.rows[0]?.focus()),
    shortcut("F", "Go to the fields", "Перейти к полям", toFields),
    shortcut("S", "Go to the page; zoomed, arrows move it", "К странице; стрелки двигают увеличенную", toScan),
    shortcut(
      "A",
      "Approve",
      "Одобрить",
      onOpen((dossier) => dossier.approve()),
    ),
    shortcut(
      "R",
      "Reject",
      "Отклонить",
      onOpen((dossier) => dossier.reject()),
    ),
    shortcut(
      "U",
      "Release to the queue",
      "Вернуть в очередь",
      onOpen((dossier) => dossier.release()),
    ),
  ];
}

startConsole({
  title: words("KYC review", "Проверка KYC"),
  permission: "profile.verification.review",
  async open(session) {
    const desk = new Desk(session);
    await desk.start();
    session.poll(() => desk.watch(), POLL_MS);
    return { view: desk.view, shortcuts: shortcutsOf(desk) };
  },
});
