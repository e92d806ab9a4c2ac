// Page-wide controls: printing and the theme toggle.

{
  function toggleTheme() {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    document.cookie = `theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-print]")) print();
    if (target.closest("[data-theme-toggle]")) toggleTheme();
  });
}
