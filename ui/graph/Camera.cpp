#include "ui/graph/Camera.h"

namespace quantlens::ui {
namespace {

/// Below this a card is thinner than a pixel. The minimap covers what lies beyond.
constexpr double smallestZoom = 0.03;
constexpr double largestZoom = 4;
constexpr double readableZoom = 0.75;
constexpr double comfortableZoom = 1.15;
/// In screen pixels.
constexpr double margin = 24;

/// The centre of a window of `length` that is closest to `centre`, and wastes no room.
double settle(double centre, double length, double low, double high) {
  return length >= high - low ? (low + high) / 2
                              : std::clamp(centre, low + length / 2, high - length / 2);
}

} // namespace

Camera::Rect Camera::visibleArea() const {
  const Point first = toScene({});
  const Point last = toScene({viewport_.width, viewport_.height});
  return {first.x, first.y, last.x, last.y};
}

Camera::Point Camera::toScene(Point screen) const {
  return {topCentre_.x + (screen.x - viewport_.width / 2) / zoom_, topCentre_.y + screen.y / zoom_};
}

Camera::Point Camera::toScreen(Point scene) const {
  return {(scene.x - topCentre_.x) * zoom_ + viewport_.width / 2, (scene.y - topCentre_.y) * zoom_};
}

void Camera::pin(Point scene, Point screen) {
  const Point now = toScreen(scene);
  panBy(now.x - screen.x, now.y - screen.y);
}

void Camera::panBy(double dx, double dy) {
  const double reachX = std::max(0.0, viewport_.width / 2 - margin) / zoom_;
  const double reachY = std::max(0.0, viewport_.height / 2 - margin) / zoom_;
  const double halfHeight = viewport_.height / 2 / zoom_;
  topCentre_.x =
      std::clamp(topCentre_.x + dx / zoom_, bounds_.left - reachX, bounds_.right + reachX);
  topCentre_.y = std::clamp(topCentre_.y + dy / zoom_, bounds_.top - reachY - halfHeight,
                            bounds_.bottom + reachY - halfHeight);
}

void Camera::zoomAt(Point screen, double zoom) {
  const Point scene = toScene(screen);
  zoom_ = std::clamp(zoom, std::clamp(fittingZoom() / 2, smallestZoom, 0.5), largestZoom);
  pin(scene, screen);
}

double Camera::fittingZoom() const {
  return std::min((viewport_.width - 2 * margin) / std::max(1.0, bounds_.width()),
                  (viewport_.height - 2 * margin) / std::max(1.0, bounds_.height()));
}

void Camera::fit() {
  const Point centre = toScene(screenCentre());
  zoom_ = std::clamp(fittingZoom(), smallestZoom, comfortableZoom);
  const Rect room = visibleArea().grown(-margin / zoom_);
  pin({settle(centre.x, room.width(), bounds_.left, bounds_.right),
       settle(centre.y, room.height(), bounds_.top, bounds_.bottom)},
      screenCentre());
}

void Camera::showStart(double x) {
  if (fittingZoom() >= readableZoom) {
    fit();
    return;
  }
  zoom_ = 1;
  pin({settle(x, viewport_.width - 2 * margin, bounds_.left, bounds_.right), bounds_.top},
      {viewport_.width / 2, margin});
}

} // namespace quantlens::ui
