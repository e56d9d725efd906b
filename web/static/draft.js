// Keeps the student's draft safe. Each change goes into the browser's storage at once, and stays
// there until the server has it. The server keeps any draft that another tab saved in between.
import { requestJson } from './request.js';

export class Draft {
  // `listener` has onState(text), onProblem(text) and onOtherEdit().
  constructor(account, lab, listener) {
    this.path = `/labs/${lab}/draft`;
    this.prefix = `${JSON.stringify(['gpulab draft', account, lab])} `;
    this.key = this.prefix + crypto.getRandomValues(new Uint32Array(2)).join('-');
    this.listener = listener;
    this.version = 0;
    this.files = {};
    this.changes = 0;
    this.savedChanges = 0;
    this.intent = 'edit';
    this.saving = Promise.resolve(true);
    this.isRetrying = false;
  }

  get isSaved() {
    return this.changes === this.savedChanges;
  }

  // What closed tabs left in the browser's storage goes to the server first. It becomes the current
  // draft only if nothing has been saved since.
  async load() {
    let answer = await this.fetch();
    let hasKeptOne = false;
    for (const [key, text] of this.storedDrafts()) {
      const { base, files } = JSON.parse(text);
      const intent = base === answer.version ? 'replace' : 'keep';
      try {
        await this.put({ base, files, intent });
      } catch (error) {
        this.listener.onProblem(`A draft in this browser could not be saved. ${error.message}`);
        continue;
      }
      localStorage.removeItem(key);
      const earlier = answer.earlier.length;
      answer = await this.fetch();
      hasKeptOne = hasKeptOne || (intent === 'keep' && answer.earlier.length !== earlier);
    }
    this.take(answer);
    return { ...answer, hasKeptOne };
  }

  fetch() {
    return requestJson(this.path);
  }

  take({ version, files }) {
    this.version = version;
    this.files = files;
  }

  // The intent `replace` has the server keep the draft that these files take the place of.
  change(files, intent = 'edit') {
    this.files = files;
    if (intent !== 'edit') this.intent = intent;
    this.changes += 1;
    this.store();
    if (!this.isRetrying) this.listener.onState('Saving…');
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), 800);
  }

  // Resolves to whether the server has the draft. If it has not, this keeps trying.
  save() {
    this.saving = this.saving.then(() => this.saveOnce());
    return this.saving;
  }

  async saveOnce() {
    if (this.isSaved) return true;
    const { changes, intent } = this;
    try {
      const answer = await this.put({ base: this.version, files: this.files, intent });
      this.version = answer.version;
      this.savedChanges = changes;
      if (this.isSaved) this.intent = 'edit';
      this.store();
      if (this.isRetrying) this.listener.onProblem('');
      this.isRetrying = false;
      if (answer.met_other_edit) this.listener.onOtherEdit();
      if (this.isSaved) this.listener.onState('Saved');
      return true;
    } catch (error) {
      this.listener.onState(this.isStored ? 'Saved in this browser only' : 'Not saved');
      this.listener.onProblem(`${error.message} ${this.isStored ? 'Your changes are kept in this browser.' : 'Copy your code to a safe place.'}`);
      this.isRetrying = true;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.save(), 3000);
      return false;
    }
  }

  put(change) {
    return requestJson(this.path, { method: 'PUT', body: JSON.stringify(change) });
  }

  // A browser may have its storage turned off, or full.
  store() {
    try {
      if (this.isSaved) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify({ base: this.version, files: this.files }));
      this.isStored = true;
    } catch (error) {
      this.isStored = false;
    }
  }

  storedDrafts() {
    try {
      return Object.entries(localStorage).filter(([key]) => key.startsWith(this.prefix));
    } catch (error) {
      return [];
    }
  }
}
