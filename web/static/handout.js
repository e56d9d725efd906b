// Typesets a hand-out's maths, and gives its headings the ids that GitHub would.

for (const formula of document.querySelectorAll('x-equation')) {
  katex.render(formula.textContent, formula, {
    displayMode: formula.getAttribute('type') === 'display',
    throwOnError: false,
  });
}

for (const heading of document.querySelectorAll('.handout :is(h1, h2, h3, h4)')) {
  heading.id = heading.textContent.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '').replace(/ /g, '-');
}

// A block that scrolls must be within the keyboard's reach.
for (const block of document.querySelectorAll('.handout pre')) {
  if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
}
