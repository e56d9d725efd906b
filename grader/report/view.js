// What every lab's picture may use. docs/formats.md lists these.
"use strict";
const view = {
  // One of the arrays that the plug-in supplied, as a typed array.
  array(name, Type) {
    const text = atob(document.getElementById("array-" + name).textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
    return new Type(bytes.buffer);
  },

  // Appends an element of the parent's own kind, HTML or SVG.
  add(parent, tag, attributes = {}, text = "") {
    const element = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  },

  // Draws axes in an <svg>. Each is {from, to, log, title, format}. The result maps values to places,
  // and draws within the axes.
  chart(svg, xAxis, yAxis, height = 380) {
    const [width, left, right, top, bottom] = [600, 68, 584, 12, height - 48];
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const scale = (axis, start, end) => {
      const warp = axis.log ? Math.log : value => value;
      return value => start + (end - start) * (warp(value) - warp(axis.from)) / (warp(axis.to) - warp(axis.from));
    };
    const ticks = axis => {
      const [from, to] = axis.log ? [Math.log10(axis.from), Math.log10(axis.to)] : [axis.from, axis.to];
      const power = 10 ** Math.floor(Math.log10((to - from) / 7));
      const round = [1, 2, 5, 10].map(m => m * power).find(step => (to - from) / step <= 7);
      const step = axis.log ? Math.max(1, round) : round;
      const all = [];
      for (let i = Math.ceil(from / step); i * step <= to + 1e-9; ++i) all.push(axis.log ? 10 ** (i * step) : i * step);
      return all;
    };
    const label = (axis, value) => axis.format?.(value) ?? String(+value.toPrecision(6));
    const [x, y] = [scale(xAxis, left, right), scale(yAxis, bottom, top)];
    for (const value of ticks(xAxis)) {
      view.add(svg, "line", {x1: x(value), x2: x(value), y1: top, y2: bottom, stroke: "var(--rule)"});
      view.add(svg, "text", {x: x(value), y: bottom + 18, "text-anchor": "middle"}, label(xAxis, value));
    }
    for (const value of ticks(yAxis)) {
      view.add(svg, "line", {x1: left, x2: right, y1: y(value), y2: y(value), stroke: "var(--rule)"});
      view.add(svg, "text", {x: left - 6, y: y(value) + 4, "text-anchor": "end"}, label(yAxis, value));
    }
    view.add(svg, "text", {x: (left + right) / 2, y: height - 8, "text-anchor": "middle"}, xAxis.title);
    view.add(svg, "text", {transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle"}, yAxis.title);

    const clip = view.add(svg, "clipPath", {id: svg.id + "-clip"});
    view.add(clip, "rect", {x: left, y: top, width: right - left, height: bottom - top});
    const plot = view.add(svg, "g", {"clip-path": `url(#${clip.id})`});
    const near = value => Math.max(-1e4, Math.min(1e4, value)).toFixed(1);
    const places = points => points.map(([a, b]) => [x(a), y(b)]).filter(place => !place.some(Number.isNaN))
      .map(place => place.map(near).join()).join(" ");
    return {
      x, y, plot,
      line: (points, stroke, more = {}) => view.add(plot, "polyline", {points: places(points), fill: "none", stroke, "stroke-width": 2, "stroke-linejoin": "round", ...more}),
      area: (points, fill, more = {}) => view.add(plot, "polygon", {points: places(points), fill, ...more}),
    };
  },

  // For a lab with a <function>: says in `parent` how many elements of that output are right, wrong and
  // unwritten. Returns a verdict for each, or nothing if there is nothing to draw.
  legend(parent, output) {
    if (document.getElementById("array-too_many")) {
      parent.textContent = "This test case is too large to draw. Choose a smaller one with --case.";
      return null;
    }
    const verdicts = view.array("verdicts-" + output, Uint8Array);
    if (verdicts.length === 0) {
      parent.textContent = "The output has no elements.";
      return null;
    }
    view.verdicts.forEach(({name, colour}, kind) => {
      const count = verdicts.filter(verdict => verdict === kind).length;
      view.add(parent, "span", {style: `color: var(${colour})`}, "■ ");
      view.add(parent, "span", {style: "margin-right: 1.2rem"}, `${count.toLocaleString("en")} ${name} `);
    });
    return verdicts;
  },

  verdicts: [{name: "right", colour: "--host"}, {name: "wrong", colour: "--bad"}, {name: "never set", colour: "--copies"}],

  // Appends a picture of `values`, with `width` in each row, in shades of grey. With `verdicts`, the
  // elements that are not right have the legend's colours.
  image(parent, title, values, width, verdicts = null) {
    const figure = view.add(parent, "figure", {style: "margin: 0"});
    const caption = view.add(figure, "figcaption", {}, title);
    const height = Math.ceil(values.length / width);
    const canvas = view.add(figure, "canvas", {width, height, role: "img", "aria-label": title,
      style: `width: min(100%, ${70 * width / height}vh); image-rendering: pixelated`});
    const right = values.filter((_, i) => !verdicts?.[i]);
    const [least, most] = [right.reduce((a, b) => Math.min(a, b), Infinity), right.reduce((a, b) => Math.max(a, b), -Infinity)];
    const colours = view.verdicts.map(({colour}) => getComputedStyle(canvas).getPropertyValue(colour));
    const pen = canvas.getContext("2d");
    values.forEach((value, i) => {
      pen.fillStyle = verdicts?.[i] ? colours[verdicts[i]] : `hsl(0 0% ${25 + 60 * (value - least) / (most - least || 1)}%)`;
      pen.fillRect(i % width, Math.floor(i / width), 1, 1);
    });
    canvas.onpointermove = canvas.onpointerdown = event => {
      const [x, y] = [event.offsetX * width / canvas.clientWidth, event.offsetY * height / canvas.clientHeight].map(Math.floor);
      const value = values[y * width + x];
      if (x >= 0 && x < width && value !== undefined) caption.textContent = `${title}: ${value.toPrecision(6)} in row ${y}, column ${x}`;
    };
  },

  // Draws the `right` values and the student's `own` against their index. With `verdicts`, a strip
  // along the bottom marks the elements that are not right.
  series(svg, xTitle, yTitle, right, own, verdicts = []) {
    const [least, most] = [right.reduce((a, b) => Math.min(a, b), 0), right.reduce((a, b) => Math.max(a, b), 1)];
    const format = value => value.toLocaleString("en", {notation: "compact", maximumSignificantDigits: 3});
    const chart = view.chart(svg, {from: 0, to: Math.max(right.length - 1, 1), title: xTitle},
      {from: least, to: most + (most - least) / 10, title: yTitle, format});
    const points = values => Array.from(values, (value, i) => [i, value]);
    chart.line(points(right), "var(--host)", {"stroke-width": 6});
    chart.line(points(own), "var(--kernels)");
    for (const kind of [1, 2]) {
      const marks = Array.from(verdicts, (verdict, i) => verdict === kind ? `M${chart.x(i).toFixed(1)} ${chart.y(least)}v-8` : "");
      view.add(chart.plot, "path", {d: marks.join(""), stroke: `var(${view.verdicts[kind].colour})`, "stroke-width": 2});
    }
  },

  // Fills `parent` with a play button and a slider over frames 0 to `last`. `show` draws a frame, and
  // returns its caption.
  player(parent, last, framesPerSecond, show) {
    const button = view.add(parent, "button", {type: "button"}, "Play");
    const slider = view.add(parent, "input", {type: "range", min: 0, max: last, value: 0, "aria-label": "Position"});
    const caption = view.add(parent, "output");
    let timer = null;
    const player = {
      frame: () => slider.valueAsNumber,
      seek(frame) {
        slider.value = frame;
        caption.textContent = show(player.frame());
      },
      pause() {
        clearInterval(timer);
        timer = null;
        button.textContent = "Play";
      },
      play() {
        if (player.frame() === last) player.seek(0);
        timer ??= setInterval(() => player.frame() < last ? player.seek(player.frame() + 1) : player.pause(), 1000 / framesPerSecond);
        button.textContent = "Pause";
      },
    };
    button.onclick = () => timer === null ? player.play() : player.pause();
    slider.oninput = () => {
      player.pause();
      player.seek(player.frame());
    };
    player.seek(0);
    return player;
  },
};
