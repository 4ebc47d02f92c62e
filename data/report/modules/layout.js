// Where to draw each photo: { x, y } by photo id, with y pointing down.

import { hasPosition, isolated, otherEnd, photos, pieces, usualEvidence } from "model";

const METRES_PER_DEGREE = 111320;
// Only a photo's strongest few pairs shape the drawing; with all of them it shrinks to a ball.
const SHAPING_PAIRS = 6;
// Every photo keeps its distance from this many others. More give a truer shape, slowly.
const PIVOTS = 48;
const ROUNDS = 40;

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

function placeInRows(points, group, left, top, step, columns) {
  group.forEach((photo, i) => {
    points[photo.id] = { x: left + step * (i % columns), y: top + step * Math.floor(i / columns) };
  });
}

// In metres. A photo without a position goes among its neighbours, or below the map.
export function layOutByPosition() {
  const placed = photos.filter(hasPosition);
  const latitude = quantile(placed.map((photo) => photo.latitude), 0.5);
  const longitude = quantile(placed.map((photo) => photo.longitude), 0.5);
  const shrink = Math.cos(latitude * Math.PI / 180);
  const points = new Array(photos.length);

  for (const photo of placed) {
    const east = (photo.longitude - longitude + 540) % 360 - 180;
    points[photo.id] = { x: east * shrink * METRES_PER_DEGREE, y: (latitude - photo.latitude) * METRES_PER_DEGREE };
  }
  const box = boundsOf(withoutOutliers(points.filter(Boolean)));
  const step = Math.max(box.width, box.height, 1) / 40;

  // The list grows while it is walked.
  for (const photo of placed) {
    for (const next of photo.pairs.map((pair) => otherEnd(pair, photo))) {
      if (!points[next.id] && next.piece === photo.piece) {
        const near = next.pairs.map((pair) => points[otherEnd(pair, next).id]).filter(Boolean).slice(0, 3);
        const middle = (axis) => quantile(near.map((point) => point[axis]), 0.5);
        points[next.id] = { x: middle("x") + step * Math.cos(next.id), y: middle("y") + step * Math.sin(next.id) };
        placed.push(next);
      }
    }
  }
  const rest = photos.filter((photo) => !points[photo.id]).sort((a, b) => a.piece - b.piece);
  placeInRows(points, rest, box.left, box.bottom + 3 * step, step, 41);
  return points;
}

// For each photo of the piece, { to, length } by place in the piece. More evidence makes a shorter link.
function linksOf(piece) {
  const places = new Map(piece.map((photo, i) => [photo, i]));
  const links = piece.map(() => []);

  piece.forEach((photo, from) => photo.pairs.forEach((pair, rank) => {
    const to = places.get(otherEnd(pair, photo));
    if (to !== undefined && (rank < SHAPING_PAIRS || pair.holds)) {
      const share = pair.reason === "copy" ? 4 : Math.min(Math.max(pair.evidence / usualEvidence, 0.1), 2);
      links[from].push({ to, length: share ** -0.5 });
      links[to].push({ to: from, length: share ** -0.5 });
    }
  }));
  return links;
}

function distancesFrom(start, links) {
  const distances = new Float64Array(links.length).fill(Infinity);
  const queued = new Uint8Array(links.length);
  const queue = [start];

  distances[start] = 0;
  for (const from of queue) {
    queued[from] = 0;
    for (const { to, length } of links[from]) {
      if (distances[from] + length < distances[to]) {
        distances[to] = distances[from] + length;
        if (!queued[to]) {
          queued[to] = 1;
          queue.push(to);
        }
      }
    }
  }
  return distances;
}

// Each is as far as can be from those before it.
function choosePivots(links) {
  const pivots = [];
  let nearest = distancesFrom(0, links);

  while (pivots.length < Math.min(PIVOTS, links.length)) {
    const place = nearest.reduce((best, distance, i, all) => (distance > all[best] ? i : best), 0);
    const distances = distancesFrom(place, links);
    nearest = pivots.length === 0 ? distances : nearest.map((distance, i) => Math.min(distance, distances[i]));
    pivots.push({ place, distances });
  }
  return pivots;
}

// Turns a drawing so that its longest extent lies flat.
function level(points) {
  const mean = (term) => points.reduce((sum, point) => sum + term(point), 0) / points.length;
  const [x, y] = [mean((p) => p.x), mean((p) => p.y)];
  const angle = Math.atan2(mean((p) => 2 * (p.x - x) * (p.y - y)), mean((p) => (p.x - x) ** 2 - (p.y - y) ** 2)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map((p) => ({ x: p.x * cos + p.y * sin, y: p.y * cos - p.x * sin }));
}

// Stress majorization: each photo moves to where its links and the pivots, on weighted average, would have it.
function layOutPiece(piece) {
  const links = linksOf(piece);
  const pivots = choosePivots(links);
  const pivotWeight = piece.length / pivots.length;
  const from = (pivot, i) => pivots[pivot % pivots.length].distances[i];
  const points = piece.map((_, i) => ({
    x: (from(0, i) - from(1, i)) / 2 + 0.2 * Math.cos(i),
    y: (from(2, i) - from(3, i)) / 2 + 0.2 * Math.sin(i),
  }));
  const sum = { x: 0, y: 0, weight: 0 };
  const consider = (point, other, length, weight) => {
    const dx = point.x - other.x;
    const dy = point.y - other.y;
    const stretch = length / (Math.sqrt(dx * dx + dy * dy) + 1e-9);
    sum.x += weight * (other.x + dx * stretch);
    sum.y += weight * (other.y + dy * stretch);
    sum.weight += weight;
  };

  for (let round = 0; round < ROUNDS; round++) {
    points.forEach((point, i) => {
      sum.x = sum.y = sum.weight = 0;
      for (const { to, length } of links[i]) {
        consider(point, points[to], length, 0.5 / (length * length));
      }
      for (const { place, distances } of pivots) {
        if (place !== i) {
          consider(point, points[place], distances[i], pivotWeight / (distances[i] * distances[i] + pivotWeight));
        }
      }
      point.x = sum.x / sum.weight;
      point.y = sum.y / sum.weight;
    });
  }
  return level(points);
}

// The pieces stand side by side on shelves, largest first, with the isolated photos below.
export function layOutByOverlap() {
  const drawings = pieces.map(layOutPiece);
  const boxes = drawings.map(boundsOf);
  const gap = Math.max(1.5, (boxes[0]?.width ?? 0) / 20);
  const area = boxes.reduce((sum, box) => sum + (box.width + gap) * (box.height + gap), isolated.length);
  const width = Math.max(boxes[0]?.width ?? 0, 1.2 * Math.sqrt(area));
  const points = new Array(photos.length);
  let [left, top, bottom] = [0, 0, 0];

  boxes.forEach((box, n) => {
    if (left > 0 && left + box.width > width) {
      [left, top] = [0, bottom];
    }
    drawings[n].forEach(({ x, y }, i) => {
      points[pieces[n][i].id] = { x: x - box.left + left, y: y - box.top + top };
    });
    left += box.width + gap;
    bottom = Math.max(bottom, top + box.height + gap);
  });
  const step = Math.max(1, width / 60);
  placeInRows(points, isolated, 0, bottom, step, Math.ceil(width / step));
  return points;
}
