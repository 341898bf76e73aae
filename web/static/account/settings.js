// What the operator has set for this page.

/** @type {{frameOrigins: string[], consentUrl: string | null}} */
export const SETTINGS = JSON.parse(document.documentElement.dataset.settings ?? "");
