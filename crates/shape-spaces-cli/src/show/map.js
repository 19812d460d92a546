// A place is [variance, outline, parameters]. Variances and the points' positions are in thousandths.
const { side, places, points, names } = DATA;
const canvas = document.getElementById("map");
const pen = canvas.getContext("2d");
const cellSize = canvas.width / side;

const shading = new OffscreenCanvas(side, side);
const shadingPen = shading.getContext("2d");
places.forEach(([variance], index) => {
  shadingPen.fillStyle = `hsl(215 35% ${97 - 72 * Math.sqrt(variance / 1000)}%)`;
  shadingPen.fillRect(index % side, Math.floor(index / side), 1, 1);
});

const valueCells = names.map((name) => {
  const row = document.getElementById("parameters").insertRow();
  row.appendChild(document.createElement("th")).textContent = name;
  return row.insertCell();
});

let column = 0;
let row = 0;
let held = false;

function circle(x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function moveTo(newColumn, newRow) {
  [column, row] = [newColumn, newRow].map((cell) => Math.max(0, Math.min(side - 1, Math.floor(cell))));
  const [variance, outline, parameters] = places[row * side + column];
  document.getElementById("shape").setAttribute("d", outline);
  document.getElementById("variance").textContent = `Variance ${variance / 10}% of the most`;
  parameters.forEach((text, index) => (valueCells[index].textContent = text));

  pen.imageSmoothingQuality = "high";
  pen.drawImage(shading, 0, 0, canvas.width, canvas.height);
  pen.fillStyle = "#d9480f";
  for (const [x, y] of points) {
    circle(x, y, 4);
    pen.fill();
  }
  circle((column + 0.5) * cellSize, (row + 0.5) * cellSize, 14);
  pen.lineWidth = held ? 8 : 4;
  pen.strokeStyle = "#0091ff";
  pen.stroke();
}

function follow(event) {
  moveTo((event.offsetX / canvas.clientWidth) * side, (event.offsetY / canvas.clientHeight) * side);
}

canvas.addEventListener("pointermove", (event) => held || follow(event));
canvas.addEventListener("click", (event) => {
  held = !held;
  follow(event);
});
canvas.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (step) {
    event.preventDefault();
    moveTo(column + step[0], row + step[1]);
  }
});
moveTo(points[0][0] / cellSize, points[0][1] / cellSize);
