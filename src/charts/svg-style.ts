const LIGHT =
  '--paper:#fff;--ink:#1c2330;--soft:#566173;--line:#8792a3;--box:#f1f4f9;--rest:#fdf6e7;--path:#1d5fd6;--on-path:#fff';
const DARK =
  '--paper:#11151c;--ink:#e6eaf1;--soft:#a3adbd;--line:#6f7b8e;--box:#1e2531;--rest:#2b271d;--path:#79adff;--on-path:#0b1220';

/** Follows the system's theme, unless the chart or an element around it has `data-theme`. */
export const STYLE = `
.chart{${LIGHT};font:11px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono","Liberation Mono",monospace}
@media (prefers-color-scheme:dark){.chart{${DARK}}}
.chart[data-theme=light],[data-theme=light] .chart{${LIGHT}}
.chart[data-theme=dark],[data-theme=dark] .chart{${DARK}}
.chart .paper{fill:var(--paper)}
.chart text{fill:var(--soft);text-anchor:middle;dominant-baseline:central}
.chart .name{fill:var(--ink);font-size:13.5px;font-weight:600}
.chart g>rect{fill:var(--box);stroke:var(--line)}
.chart .resting>rect{fill:var(--rest)}
.chart .transient>rect,.chart .reference>rect,.chart .row>rect{fill:var(--paper)}
.chart .transient>.name{font-weight:400}
.chart .reference>rect{stroke-dasharray:3 3}
.chart .reference>text{font-style:italic}
.chart .row>rect{stroke:none}
.chart .transient>.row>rect{fill:var(--box)}
.chart .row>text{fill:var(--ink)}
.chart .group>rect{fill:none}
.chart .group>.name,.chart .edge>text{text-anchor:start}
.chart .dot{fill:var(--ink)}
.chart .edge>path{fill:none;stroke:var(--line)}
.chart .edge>polygon{fill:var(--line)}
.chart .edge>text,.chart .group>.name{paint-order:stroke;stroke:var(--paper);stroke-width:3px;stroke-linejoin:round}
.chart .eventless>path{stroke-dasharray:5 3}
.chart .visited>rect,.chart .edge.visited>path{stroke:var(--path);stroke-width:2.4}
.chart .edge.visited>polygon,.chart .edge.visited>text{fill:var(--path)}
.chart .current:not(.group,.list)>rect{fill:var(--path);stroke:var(--path)}
.chart .current:not(.group,.list)>text{fill:var(--on-path);font-weight:700}
`;
