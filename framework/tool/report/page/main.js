// Lays out whichever page the data is for, and keeps it in step with the filter.
//
// A page is {label, title, lead, alerts, facts, notices, footer, items, textOf(item), sections}. A
// section is a title and a view, with pick(items) if it shows something other than those items.

function layOut(page, version) {
  const nothing = el("p.soft.nothing", {role: "status"}, "No case matches.");
  const sections = page.sections.filter(Boolean).map(section => {
    const id = section.title.toLowerCase().replaceAll(" ", "-"), hint = el("small");
    return {
      ...section,
      hintNode: hint,
      link: el("a", {href: `#${id}`}, section.title),
      holder: el("section", {id}, el("h2", section.title, hint), section.node)
    };
  });

  function applyFilter(query, chosen = sections) {
    const matches = matcher(query), items = page.items.filter(item => matches(page.textOf(item)));
    nothing.hidden = items.length > 0;
    for (const {show, pick, holder, link, hint, hintNode} of chosen.filter(
           section => section.show)) {
      const picked = pick ? pick(items) : items;
      holder.hidden = link.hidden = picked.length === 0;
      refill(hintNode, picked.length.toLocaleString("en"), hint && ` · ${hint}`);
      show(picked);
    }
  }

  const heading = el("h1", page.title);
  const main = el("main", nothing, sections.map(section => section.holder));
  const filter = el("input", {
    type: "search",
    placeholder: "Filter cases",
    "aria-label": "Filter cases",
    input() {
      applyFilter(filter.value);
      // On a page that was scrolled, the first matches would be above the bar or under it.
      scrollBy(0, Math.min(0, main.getBoundingClientRect().top - bar.offsetHeight));
    }
  });
  main.addEventListener(
    "narrow", () => applyFilter(filter.value, sections.filter(section => section.pick)));
  const bar = el("nav", filter, sections.map(section => section.link));
  new ResizeObserver(() => main.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
  document.title = `tare: ${heading.textContent}`;
  applyFilter("");
  fill(document.body, {}, [
    el("header", el("div.brand", el("b", "tare"), page.label), heading,
      page.lead && el("p.lead", prose(page.lead)), page.alerts,
      el("div.facts", page.facts.map(fact => el("span", prose(showFact(fact))))), page.notices),
    bar, main,
    el(
      "footer", page.footer.map(text => text && el("p", text)), el("p", `Made by tare ${version}.`))
  ]);
}

// Paper can't be unfolded. The lists have drawn all their items by now.
function unfold() {
  for (const node of document.querySelectorAll("details")) node.open = true;
}

const pageData = JSON.parse(document.getElementById("data").textContent);
layOut({run: runPage, comparison: comparisonPage, history: historyPage}[pageData.kind](pageData),
  pageData.version);
addEventListener("beforeprint", unfold);
