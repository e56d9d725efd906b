// The files' tabs and the text editor, with findings shown on their lines.

export class CodeView {
  constructor(element, tabs, { onChange, onCheck, onSave }) {
    this.tabs = tabs;
    this.documents = new Map();
    this.provided = {};
    this.clearers = [];
    this.editor = CodeMirror(element, {
      theme: 'gpulab',
      lineNumbers: true,
      matchBrackets: true,
      screenReaderLabel: 'Source code',
      extraKeys: { 'Ctrl-Enter': onCheck, 'Cmd-Enter': onCheck, 'Ctrl-S': onSave, 'Cmd-S': onSave },
    });
    this.editor.on('changes', () => onChange(this.files()));
    this.editor.on('keydown', (editor, event) => this.handleTab(event));
  }

  // Tab indents, unless Esc came just before it. Then it moves on, as it does anywhere else.
  handleTab(event) {
    if (event.key === 'Shift') return;
    const leaves = this.hasEscaped || this.isReadOnly();
    this.hasEscaped = event.key === 'Escape';
    if (event.key !== 'Tab') return;
    event.codemirrorIgnore = true;
    if (leaves) return;
    event.preventDefault();
    if (event.shiftKey) this.editor.execCommand('indentLess');
    else if (this.editor.somethingSelected()) this.editor.execCommand('indentMore');
    else this.editor.replaceSelection(/makefile/i.test(this.name) ? '\t' : '  ');
  }

  isReadOnly(name = this.name) {
    return name === undefined || Object.keys(this.provided).includes(name);
  }

  files() {
    const own = [...this.documents].filter(([name]) => !this.isReadOnly(name));
    return Object.fromEntries(own.map(([name, text]) => [name, text.getValue()]));
  }

  // `provided` are the lab's headers, which can only be read.
  show(files, provided = this.provided) {
    this.provided = Object.fromEntries(Object.entries(provided).filter(([name]) => !(name in files)));
    this.documents = new Map([...Object.entries(files), ...Object.entries(this.provided)].map(
      ([name, text]) => [name, CodeMirror.Doc(text, /makefile/i.test(name) ? null : 'text/x-c++src')]));
    const names = [...this.documents.keys()];
    const first = names.find((name) => /^solution\./.test(name)) || names.find((name) => /\.(cu|cpp)$/.test(name));
    this.tabs.replaceChildren(...names.map((name) => {
      const tab = document.createElement('button');
      tab.textContent = name + (this.isReadOnly(name) ? ' (read only)' : '');
      tab.dataset.name = name;
      tab.onclick = () => this.open(name);
      return tab;
    }));
    this.open(this.name in files ? this.name : first || names[0]);
  }

  open(name) {
    this.name = name;
    const text = this.documents.get(name) || CodeMirror.Doc('');
    if (this.editor.getDoc() !== text) this.editor.swapDoc(text);
    this.editor.setOption('readOnly', this.isReadOnly());
    for (const tab of this.tabs.children) tab.setAttribute('aria-pressed', tab.dataset.name === name);
  }

  // Returns false if the draft has no such file.
  goTo(name, line) {
    if (!this.documents.has(name)) return false;
    this.open(name);
    this.editor.setCursor(line - 1, 0);
    this.editor.scrollIntoView(null, 120);
    this.editor.focus();
    return true;
  }

  // Each note has a file, a line and its text. It moves with its line as the student types.
  mark(notes) {
    for (const clear of this.clearers.splice(0)) clear();
    for (const { file, line, note } of notes) {
      const text = this.documents.get(file);
      const handle = text && text.getLineHandle(line - 1);
      if (!handle) continue;
      const element = document.createElement('div');
      element.className = 'line-note';
      element.textContent = note;
      text.addLineClass(handle, 'background', 'marked-line');
      const widget = text.addLineWidget(handle, element, { noHScroll: true });
      this.clearers.push(() => {
        text.removeLineClass(handle, 'background', 'marked-line');
        widget.clear();
      });
    }
  }
}
