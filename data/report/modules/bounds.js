// The extent of a set of { x, y }.

const quantile = (values, share) => Float64Array.from(values).sort()[Math.floor(share * (values.length - 1))];

export function boundsOf(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return { ...box, width: box.right - box.left, height: box.bottom - box.top };
}

// A few wrong fixes must not shrink the rest of a survey to a dot.
export function withoutOutliers(points) {
  const [x, y] = [quantile(points.map((p) => p.x), 0.5), quantile(points.map((p) => p.y), 0.5)];
  const distances = points.map((p) => Math.hypot(p.x - x, p.y - y));
  const limit = 5 * quantile(distances, 0.9);
  return points.filter((_, i) => distances[i] <= limit || limit === 0);
}
