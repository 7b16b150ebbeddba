// Typesets a page that html.j2 writes. It arrives as data in sys.inputs, so no user's text is Typst code.

#let elements(node) = node.children.filter(child => type(child) == dictionary)
#let words(node) = if type(node) == str { node } else { node.children.map(words).sum(default: "") }
#let glyph(text) = if text.clusters().len() == 1 { [#symbol(text)] } else { math.upright(text) }
#let accents = ("¯": math.macron, "‾": math.macron, "ˆ": math.hat, "^": math.hat, "˜": math.tilde, "~": math.tilde,
  "˙": math.dot, "→": math.arrow, "\u{20d7}": math.arrow, "\u{302}": math.hat, "\u{303}": math.tilde)
#let fence(node) = node.tag == "mo" and words(node) in "()[]{}|‖⟨⟩" and node.attrs.at("stretchy", default: "") != "false"

#let maths(node, top: false) = {
  let tag = node.tag
  if tag == "mn" { return [#words(node)] }
  if tag == "mtext" { return math.upright(words(node)) }
  if tag == "mi" { return if "mathvariant" in node.attrs { math.upright(words(node)) } else { glyph(words(node)) } }
  if tag == "mo" {
    let sign = words(node)
    if sign in "\u{2061}\u{2062}\u{2063}" { return [] }
    if sign.match(regex("^[A-Za-z]+$")) != none { return math.op(math.upright(sign)) }
    return if sign == "," and node.attrs.at("rspace", default: "") == "0" { math.class("normal", ",") } else { glyph(sign) }
  }
  if tag == "mspace" { return if "width" in node.attrs { h(float(node.attrs.width.trim("em")) * 1em) + [#sym.zws] } else { [] } }
  let nodes = elements(node)
  if tag == "mtable" {
    let rows = nodes.map(row => elements(row).map(maths))
    if not top { return math.mat(delim: none, ..rows) }
    let spaced(row) = if row.len() > 2 { row.slice(0, -1) + (h(2em) + row.last(),) } else { row } // a line's number
    return rows.map(row => spaced(row).join($&$.body)).join(linebreak())
  }
  if tag == "mover" and "accent" in node.attrs {
    let accent = accents.at(words(nodes.at(1)), default: none)
    return if accent == none { math.overline(maths(nodes.at(0))) } else { math.accent(maths(nodes.at(0)), accent) }
  }
  let parts = nodes.map(child => maths(child, top: tag == "math" and nodes.len() == 1))
  if tag == "mfrac" {
    if "linethickness" in node.attrs { math.vec(delim: none, ..parts) } else { math.frac(..parts) }
  } else if tag == "msqrt" { math.sqrt(parts.sum(default: []))
  } else if tag == "mroot" { math.root(parts.at(1), parts.at(0))
  } else if tag == "msup" { math.attach(parts.at(0), t: parts.at(1))
  } else if tag == "msub" { math.attach(parts.at(0), b: parts.at(1))
  } else if tag == "msubsup" { math.attach(parts.at(0), b: parts.at(1), t: parts.at(2))
  } else if tag == "munder" { math.attach(math.limits(parts.at(0)), b: parts.at(1))
  } else if tag == "mover" { math.attach(math.limits(parts.at(0)), t: parts.at(1))
  } else if tag == "munderover" { math.attach(math.limits(parts.at(0)), b: parts.at(1), t: parts.at(2))
  } else if tag == "mrow" and nodes.len() > 1 and fence(nodes.first()) { math.lr(parts.sum())
  } else { parts.sum(default: []) }
}

// Shrink whatever is still wider than the line.
#let fit(body) = layout(room => {
  let width = measure(body).width
  if width > room.width { scale(room.width / width * 100%, reflow: true, box(width: width, body)) } else { body }
})

#let markup(node) = {
  if type(node) == str {
    let text = node.replace("\n", " ").replace(regex("\S{40}"), run => run.text.clusters().join("\u{200b}"))
    return text.split("≈").map(part => [#part]).join($approx$)
  }
  let (tag, class) = (node.tag, node.attrs.at("class", default: ""))
  if tag == "math" { return math.equation(block: "display" in node.attrs, maths(node)) }
  if tag in ("summary", "head") { return [] }
  if tag in ("pre", "code") { return raw(words(node), block: tag == "pre") }
  if tag == "img" { return image(bytes(sys.inputs.at(node.attrs.src)), format: "svg", alt: node.attrs.alt) }
  if tag == "table" {
    let rows = elements(node).map(row => elements(row).map(markup))
    let rule = table.hline.with(stroke: 0.7pt)
    return table(columns: rows.first().len(), stroke: none, inset: (x: 6pt, y: 4.5pt), rule(),
      table.header(..rows.first()), rule(stroke: 0.4pt), ..rows.slice(1).flatten(), rule())
  }
  if tag == "ul" { return list(..elements(node).map(markup)) }
  if tag == "ol" { return enum(start: int(node.attrs.start), ..elements(node).map(markup)) }
  if class == "room" { return block(height: int(node.attrs.data-lines) * 1.35em) }
  let blocks = tag in ("html", "body", "section", "details", "div", "figure")
  let body = (if blocks { elements(node) } else { node.children }).map(markup).map(part => [#part]).sum(default: [])
  if class == "label" { block(sticky: true, above: 1.3em, strong(body))
  } else if class == "name" { block(above: 2em)[#body #box(width: 55%, line(length: 100%, stroke: 0.5pt))]
  } else if class == "display" { align(center, fit(body))
  } else if class == "table" { block(breakable: elements(elements(node).first()).len() > 16, fit(body))
  } else if tag == "p" { if words(node).ends-with(":") { block(sticky: true, body) } else { parbreak() + body + parbreak() }
  } else if tag in ("h1", "h2") { heading(level: int(tag.last()), body)
  } else if tag == "section" { v(0.8em) + layout(room => block(breakable: measure(body, width: room.width).height > room.height, body))
  } else if tag == "figure" { block(breakable: false, width: 100%, align(center, body))
  } else if tag == "figcaption" { text(size: 0.9em, body)
  } else if tag == "em" { emph(body)
  } else if tag == "strong" { strong(body)
  } else if tag == "br" { linebreak()
  } else { body }
}

#set page(paper: if sys.inputs.paper == "letter" { "us-letter" } else { "a4" }, margin: 22mm, numbering: "1")
#set text(font: "New Computer Modern", size: 11pt)
#show heading: set block(above: 1.6em, below: 0.9em)
#show math.equation.where(block: true): set par(leading: 0.8em)

#markup(xml(bytes(sys.inputs.page)).find(node => type(node) == dictionary and node.tag == "html"))
