#include "core/drawing/Frames.h"

#include "core/drawing/Marks.h"
#include "core/drawing/Scene.h"

#include <algorithm>
#include <cmath>

namespace quantlens::drawing {
namespace {

constexpr Font titleFont{11, false};
constexpr double signWidth = 22;
constexpr double widestTitle = 260;
constexpr double radius = 8;

std::string titleOf(const Group &group) {
  return elided(group.title, titleFont, widestTitle);
}

double leftmostIn(const Scene &scene, double top, double bottom) {
  const Rect strip{scene.bounds.left - 1, top, scene.bounds.right + 1, bottom};
  double left = strip.right;
  for (const int frame : scene.frameIndex.within(strip))
    left = std::min(left, scene.frames[frame].rect.left);
  for (const int item : scene.itemIndex.within(strip))
    left = std::min(left, scene.items[item].rect.left);
  for (const int wire : scene.wireIndex.within(strip)) {
    const layout::Route &route = scene.wires[wire].route;
    for (size_t at = 1; at < route.size() && route[at - 1].y < bottom; ++at)
      if (route[at].y > top)
        left = std::min({left, route[at - 1].x, route[at].x});
  }
  return left;
}

/// At their usual size on the screen, to the left of the graph; outer frames first, while there is
/// room.
void paintMarginTitles(const Scene &scene, const std::vector<int> &frames, const Rect &area,
                       double zoom, Canvas &canvas) {
  const double lineHeight = 15 / zoom;
  std::vector<double> taken;
  for (const int index : frames) {
    const Scene::Frame &frame = scene.frames[index];
    const Group &group = scene.groups->all[frame.group];
    const double top = std::max(frame.rect.top, area.top);
    if (frame.rect.bottom - top < (group.level == 0 ? 0.5 : 2) * lineHeight)
      continue;
    if (std::ranges::any_of(taken,
                            [&](double other) { return std::abs(other - top) < lineHeight; }))
      continue;
    taken.push_back(top);
    const Font font{static_cast<int>(std::lround(titleFont.pixels / zoom)), group.level == 0};
    canvas.label({leftmostIn(scene, top, top + lineHeight) - 6 / zoom, top + lineHeight / 2},
                 titleOf(group), font, palette::faintText, Align::Right);
  }
}

} // namespace

double titleWidthOf(const Group &group) {
  return signWidth + textWidth(titleOf(group), titleFont) + 10;
}

Rect foldSignOf(const Rect &rect) {
  return {rect.left, rect.top, rect.left + signWidth, rect.top + layout::titleHeight + 4};
}

void paintFrames(const Scene &scene, const Rect &area, double zoom, Canvas &canvas) {
  std::vector<int> frames = scene.frameIndex.within(area);
  std::ranges::sort(frames);
  // A frame may be thousands of screens tall.
  const Rect reach = area.grown(2 * radius + 2 / zoom);
  for (const int index : frames) {
    const Rect &rect = scene.frames[index].rect;
    const Group &group = scene.groups->all[scene.frames[index].group];
    canvas.box(
        {rect.left, std::max(rect.top, reach.top), rect.right, std::min(rect.bottom, reach.bottom)},
        {group.level % 2 == 0 ? palette::frame : palette::background, palette::frameBorder, radius,
         std::max(1.0, 0.7 / zoom)});
    if (zoom < smallestZoomForText)
      continue;
    const Point sign = foldSignOf(rect).centre();
    paintFoldSign(canvas, {sign.x + 1, sign.y}, /*isFolded=*/false, palette::faintText);
    canvas.label({rect.left + signWidth, sign.y}, titleOf(group), titleFont, palette::faintText);
  }
  if (zoom < smallestZoomForText)
    paintMarginTitles(scene, frames, area, zoom, canvas);
}

void paintWhereabouts(const Scene &scene, const Rect &area, double zoom, Canvas &canvas) {
  if (zoom < smallestZoomForText)
    return;
  const auto paintPlate = [&](const std::string &words, double y) {
    const Rect plate{4.5, y + 0.5, 20.5 + std::ceil(textWidth(words, titleFont)), y + 19.5};
    canvas.box(plate, {palette::paper, palette::frameBorder, 5});
    canvas.label(plate.centre(), words, titleFont, palette::faintText, Align::Centre);
  };
  const double x = area.centre().x;
  for (const int index : scene.frameIndex.within({x, area.top, x, area.bottom})) {
    const Rect &rect = scene.frames[index].rect;
    const Group &group = scene.groups->all[scene.frames[index].group];
    if (rect.top > area.top && rect.left + titleWidthOf(group) < area.left + 10)
      paintPlate(titleOf(group), std::round((rect.top - area.top) * zoom) + 3);
  }
  const Scene::Frame *frame =
      scene.frameAround({x, area.top - layout::titleHeight, x, area.top + area.height() / 3});
  if (!frame)
    return;
  std::string path;
  for (snapshot::Index at = frame->group; at != snapshot::none; at = scene.groups->all[at].parent)
    path.insert(0, titleOf(scene.groups->all[at]) + (path.empty() ? "" : "  ›  "));
  paintPlate(elided(path, titleFont, area.width() * zoom / 2), 4);
}

} // namespace quantlens::drawing
