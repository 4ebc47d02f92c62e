<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/visual-index/report">
    <file>page.html</file>
    <file>page.css</file>
    <file>modules/model.js</file>
    <file>modules/graph.js</file>
    <file>modules/bounds.js</file>
    <file>modules/elements.js</file>
    <file>modules/panels.js</file>
    <file>modules/main.js</file>
  </gresource>
</gresources>
