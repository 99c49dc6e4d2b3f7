"use strict";

// This runs before the page is drawn, so that the wrong theme never flashes.
{
  const root = document.documentElement;
  // Some browsers refuse storage to a file, and then the choice lasts for one page.
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  root.classList.add("has-script");
  root.style.colorScheme = withStorage((storage) => storage.getItem("arena-theme")) ?? "";

  addEventListener("DOMContentLoaded", () => {
    document.getElementById("theme").addEventListener("click", () => {
      const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const next = (root.style.colorScheme || usual) === "dark" ? "light" : "dark";
      root.style.colorScheme = next;
      withStorage((storage) => storage.setItem("arena-theme", next === usual ? "" : next));
    });
  });
}
