// Progressive enhancement of forms. Every page works without JavaScript.

/** The forms that are being submitted. @type {Set<EventTarget | null>} */
const submittedForms = new Set();
let hasUnsavedEdits = false;
let isFollowingLink = false;

// The server ignores a repeated submission, but only the first reply shows a new secret. So a second click sends nothing.
document.addEventListener("submit", (event) => {
  if (submittedForms.has(event.target)) {
    event.preventDefault();
  }
  submittedForms.add(event.target);
  // If the page is still loaded after the timeout, its navigation was cancelled or is slow.
  setTimeout(() => submittedForms.delete(event.target), 10_000);
});

window.addEventListener("pageshow", () => {
  submittedForms.clear();
  isFollowingLink = false;
});

// Leaving unsaved edits needs confirmation. A link does not: in a dialog it is Cancel, and the matrix has a draft.
document.addEventListener("input", ({ target }) => {
  hasUnsavedEdits ||= target instanceof Element && target.closest(".dialog, #matrix") !== null;
});

document.addEventListener("click", ({ target }) => {
  isFollowingLink = target instanceof Element && target.closest("a[href]") !== null;
});

window.addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdits && !isFollowingLink && submittedForms.size === 0) {
    event.preventDefault();
  }
});

// The matrix's draft is in sessionStorage, so it survives Back, a link and a new sign-in in the same tab.

/**
 * @param {HTMLFormElement} form
 * @returns {string} the form's values, URL-encoded
 */
function serializeForm(form) {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)])).toString();
}

/**
 * Sets the visible controls that differ from the draft's baseline. If the stored values have changed since
 * that baseline, it and its config_version are restored too, so that the server reports the conflict.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} draft
 * @returns {boolean} whether a control changed
 */
function restoreDraft(form, draft) {
  /** @type {Record<string, string | undefined>} */
  const baseline = JSON.parse(draft.get("baseline") || "{}");
  const storedValues = new FormData(form);
  const controls = [...form.elements].filter((control) => control instanceof HTMLInputElement || control instanceof HTMLSelectElement);
  const editedControls = controls.filter(({ type, name }) => {
    const value = draft.get(name) ?? "";
    return type !== "hidden" && value !== (baseline[name] ?? "") && value !== (storedValues.get(name) ?? "");
  });
  const isOutdated = editedControls.length > 0 && draft.get("baseline") !== storedValues.get("baseline");
  const versionControls = controls.filter(({ name }) => isOutdated && (name === "baseline" || name === "config_version"));
  for (const control of [...editedControls, ...versionControls]) {
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      control.checked = draft.has(control.name);
    } else {
      control.value = draft.get(control.name) ?? "";
    }
  }
  return editedControls.length > 0;
}

/** @param {HTMLFormElement} form */
function trackDraft(form) {
  const storageKey = `draft:${form.dataset.draftKey}`;
  const saveDraft = () => sessionStorage.setItem(storageKey, serializeForm(form));
  const deleteDraft = () => sessionStorage.removeItem(storageKey);

  // Only the page that follows a confirmation deletes the draft: Back can also lead to a "saved" page.
  if (sessionStorage.getItem("confirmedDraft") === storageKey && "saved" in form.dataset) {
    deleteDraft();
  }
  sessionStorage.removeItem("confirmedDraft");
  document.addEventListener("submit", ({ submitter }) => {
    if (submitter?.getAttribute("name") === "confirm") {
      sessionStorage.setItem("confirmedDraft", storageKey);
    }
  });

  const draft = sessionStorage.getItem(storageKey);
  if ("posted" in form.dataset) {
    saveDraft();
  } else if (draft !== null) {
    hasUnsavedEdits = restoreDraft(form, new URLSearchParams(draft));
    document.getElementById("draft-notice")?.toggleAttribute("hidden", !hasUnsavedEdits);
    if (!hasUnsavedEdits) {
      deleteDraft();
    }
  }
  form.addEventListener("input", saveDraft);
  for (const link of document.querySelectorAll("[data-discard-draft]")) {
    link.addEventListener("click", deleteDraft);
  }
}

const matrixForm = document.querySelector("form[data-draft-key]");
if (matrixForm instanceof HTMLFormElement) {
  trackDraft(matrixForm);
}

document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());
