#pragma once

#include "core/layout/Geometry.h"

namespace quantlens::ui {

/// Which part of a scene a viewport shows. It never loses sight of the scene's bounds.
class Camera {
public:
  using Point = layout::Point;
  using Rect = layout::Rect;

  void setBounds(const Rect &bounds) { bounds_ = bounds; }
  /// The middle of the top edge stays where it is.
  void setViewport(layout::Size size) { viewport_ = size; }

  double zoom() const { return zoom_; }
  Rect visibleArea() const;
  Point toScene(Point screen) const;
  Point toScreen(Point scene) const;
  Point screenCentre() const { return {viewport_.width / 2, viewport_.height / 2}; }

  /// Moves so that `scene` is shown at `screen`.
  void pin(Point scene, Point screen);
  void panBy(double dx, double dy);
  void zoomAt(Point screen, double zoom);
  /// Shows as much of the scene as the smallest zoom allows.
  void fit();
  /// Shows the whole scene if it is readable that way, else the top, around `x`.
  void showStart(double x);

private:
  double fittingZoom() const;

  Rect bounds_;
  layout::Size viewport_;
  Point topCentre_;
  double zoom_ = 1;
};

} // namespace quantlens::ui
