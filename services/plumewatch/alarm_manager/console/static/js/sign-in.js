const query = new URLSearchParams(location.search);
document.querySelector("[name=next]").value = query.get("next") || "/";
for (const problem of document.querySelectorAll(".problem")) {
  problem.hidden = problem.id !== query.get("problem");
}
