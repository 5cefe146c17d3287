#include "core/snapshot/Matching.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace quantlens::snapshot {
namespace {

using Direction = Outline::Direction;
using Link = Outline::Link;
using Vertex = Outline::Vertex;
using enum Outline::Direction;

/// Of one vertex in one direction, only so many are looked at.
constexpr size_t mostLinks = 8;

/// In place of a vertex, where more than one fits.
constexpr Index several = -2;

bool isOp(const Vertex &vertex) {
  return vertex.node && vertex.node->kind == NodeKind::Op && !vertex.isCast;
}

uint64_t nameMarkOf(const Vertex &vertex) {
  return vertex.node->name.empty() ? 0 : std::hash<std::string>()(vertex.node->name);
}

Direction opposite(Direction direction) {
  return direction == Upstream ? Downstream : Upstream;
}

llvm::ArrayRef<Link> firstLinks(const Vertex &vertex, Direction direction) {
  return llvm::ArrayRef(vertex.links[direction]).take_front(mostLinks);
}

/// Nothing unless both have weights whose values are known.
std::optional<double> likenessOfWeights(const Vertex &a, const Vertex &b) {
  if (!a.weights || !b.weights || a.weights->samples.empty() || b.weights->samples.empty())
    return std::nullopt;
  if (a.weights->count != b.weights->count)
    return 0;
  double noise = 0;
  double energy = 0;
  for (const auto [x, y] : llvm::zip_equal(a.weights->samples, b.weights->samples)) {
    if (std::isfinite(x) && std::isfinite(y)) {
      noise += std::pow(double{x} - y, 2);
      energy += double{x} * x + double{y} * y;
    }
  }
  return likenessOf(noise, energy);
}

/// What must speak for a pair, where its place alone says too little.
enum class Witness : uint8_t { None, Weights, WeightsOrView };

/// What a round asks of a pair, beyond one family.
struct Demands {
  bool sameShape = true;
  /// If both have weights.
  bool likeWeights = true;
  /// Other ops that are still open may lie between it and what is paired.
  bool bridgesGaps = false;
  Witness witness = Witness::None;
};

class Matcher {
public:
  Matcher(const Outline &left, const Outline &right, const Job &job)
      : left_(left), right_(right), job_(job),
        matching_{std::vector(left.size(), none), std::vector(right.size(), none)},
        firstOpen_(right.size()), seenFor_(right.size()) {}

  Matching run(bool shareIds) {
    if (shareIds)
      pairByIds();
    pairGraphs();
    pairUnique([](const Vertex &vertex) { return vertex.weights ? vertex.weights->digest : 0; });
    pairByNames({.witness = Witness::Weights});
    spread({.bridgesGaps = true, .witness = Witness::Weights});
    const bool trustsNames = !haveNamesMoved();
    if (trustsNames)
      pairByNames({.sameShape = false});
    spread({});
    spread({.bridgesGaps = true, .witness = Witness::WeightsOrView});
    if (trustsNames)
      pairByNames({.sameShape = false, .likeWeights = false});
    spread({.likeWeights = false});
    pairUnique([](const Vertex &vertex) -> uint64_t {
      return llvm::hash_combine(vertex.nearView[Upstream], vertex.nearView[Downstream]);
    });
    spread({.likeWeights = false, .bridgesGaps = true, .witness = Witness::WeightsOrView});
    pairByNames({.sameShape = false, .likeWeights = false});
    spread({.likeWeights = false, .bridgesGaps = true});
    spread({.sameShape = false, .likeWeights = false});
    pairCasts();
    return std::move(matching_);
  }

private:
  void pair(Index a, Index b) {
    matching_.ofLeft[a] = b;
    matching_.ofRight[b] = a;
  }
  bool areOpen(Index a, Index b) const {
    return matching_.ofLeft[a] == none && matching_.ofRight[b] == none;
  }

  void pairByIds() {
    const auto verticesById = [](const Outline &outline) {
      llvm::DenseMap<NodeId, Index> vertices(outline.size());
      for (Index vertex = 0; vertex < outline.size(); ++vertex)
        if (outline[vertex].node)
          vertices[outline[vertex].node->id] = vertex;
      return vertices;
    };
    const auto lefts = verticesById(left_);
    const auto rights = verticesById(right_);
    for (const auto [id, a] : lefts)
      if (const Index b = rights.lookup_or(id, none); b != none)
        pair(a, b);
    // A cast derives from the op that it stands beside, and is no new form of it.
    const auto pairIfOfAKind = [&](Index a, Index b) {
      if (a != none && b != none && areOpen(a, b) && left_[a].node->kind == right_[b].node->kind)
        pair(a, b);
    };
    for (Index b = 0; b < right_.size(); ++b)
      if (right_[b].node)
        pairIfOfAKind(lefts.lookup_or(right_[b].node->origin, none), b);
    for (Index a = 0; a < left_.size(); ++a)
      if (left_[a].node)
        pairIfOfAKind(a, rights.lookup_or(left_[a].node->origin, none));
  }

  void pairGraphs() {
    const auto signaturesOf = [](const Snapshot &snapshot) {
      std::vector<const Signature *> signatures(snapshot.graphs.size());
      for (const Signature &signature : llvm::reverse(snapshot.signatures))
        if (signature.graph != none)
          signatures[signature.graph] = &signature;
      return signatures;
    };
    const auto terminalsOf = [](const Snapshot &snapshot, const auto &signatures) {
      std::vector<Terminal> terminals;
      for (const auto [graph, signature] : llvm::zip_equal(snapshot.graphs, signatures))
        terminals.push_back({signature ? std::string_view(signature->key) : "", graph.name});
      return terminals;
    };
    const auto ours = signaturesOf(*left_.side().snapshot);
    const auto theirs = signaturesOf(*right_.side().snapshot);
    const auto matches = pairTerminals(terminalsOf(*left_.side().snapshot, ours),
                                       terminalsOf(*right_.side().snapshot, theirs));
    for (Index graph = 0; graph < std::ssize(matches); ++graph) {
      if (!matches[graph])
        continue;
      const auto other = static_cast<Index>(*matches[graph]);
      pair(left_.rootOf(graph), right_.rootOf(other));
      for (const NodeKind kind : {NodeKind::Input, NodeKind::Output}) {
        const Ports a = openPorts(left_, matching_.ofLeft, graph, ours[graph], kind);
        const Ports b = openPorts(right_, matching_.ofRight, other, theirs[other], kind);
        for (const auto [vertex, port] :
             llvm::zip_equal(a.vertices, pairTerminals(a.terminals, b.terminals)))
          if (port)
            pair(vertex, b.vertices[*port]);
      }
    }
  }

  struct Ports {
    std::vector<Index> vertices;
    std::vector<Terminal> terminals;
  };

  static Ports openPorts(const Outline &outline, const std::vector<Index> &partners, Index graph,
                         const Signature *signature, NodeKind kind) {
    llvm::DenseMap<Index, std::string_view> keys;
    if (signature)
      for (const auto &binding : kind == NodeKind::Input ? signature->inputs : signature->outputs)
        keys[binding.tensor] = binding.name;
    Ports ports;
    Index vertex = outline.rootOf(graph);
    for (const Node &node : outline.graphOf(vertex).nodes) {
      if (++vertex; node.kind != kind || partners[vertex] != none || tensorsGivenBy(node).empty())
        continue;
      ports.vertices.push_back(vertex);
      ports.terminals.push_back(
          {keys.lookup(tensorsGivenBy(node).front()), node.name, outline.shapeOf(vertex)});
    }
    return ports;
  }

  /// Pairs the open ops whose mark no other of their family has, in graphs that are paired. A mark
  /// of 0 is none.
  void pairUnique(llvm::function_ref<uint64_t(const Vertex &)> markOf,
                  llvm::function_ref<bool(Index, Index)> fits = nullptr) {
    job_.throwIfCancelled();
    struct Holders {
      Index left = none;
      Index right = none;
    };
    std::unordered_map<uint64_t, Holders> holders;
    const auto holdersOf = [&](const Vertex &vertex, Index leftRoot) -> Holders * {
      const uint64_t mark = isOp(vertex) ? markOf(vertex) : 0;
      return mark ? &holders[llvm::hash_combine(mark, vertex.family, leftRoot)] : nullptr;
    };
    std::vector<Holders *> inOrder;
    for (Index a = 0; a < left_.size(); ++a)
      if (matching_.ofLeft[a] == none)
        if (Holders *found = holdersOf(left_[a], left_.rootOf(left_[a].graph))) {
          found->left = found->left == none ? a : several;
          inOrder.push_back(found);
        }
    for (Index b = 0; b < right_.size(); ++b)
      if (matching_.ofRight[b] == none)
        if (Holders *found =
                holdersOf(right_[b], matching_.ofRight[right_.rootOf(right_[b].graph)]))
          found->right = found->right == none ? b : several;
    for (const Holders *found : inOrder)
      if (found->left >= 0 && found->right >= 0 && (!fits || fits(found->left, found->right)))
        pair(found->left, found->right);
  }

  void pairByNames(const Demands &demands) {
    pairUnique(nameMarkOf, [&](Index a, Index b) {
      return meets(demands, a, b, Downstream) && keepsOrder(left_[a], matching_.ofLeft, b) &&
             keepsOrder(right_[b], matching_.ofRight, a);
    });
  }

  /// Layers are often named by a counter, so after a new one each name stands for its neighbour.
  bool haveNamesMoved() const {
    const auto keyOf = [](const Vertex &vertex, Index root) -> uint64_t {
      return llvm::hash_combine(nameMarkOf(vertex), root);
    };
    std::unordered_map<uint64_t, Index> bearers;
    for (Index b = 0; b < right_.size(); ++b)
      if (isOp(right_[b]) && nameMarkOf(right_[b]) != 0)
        if (const auto [at, isNew] =
                bearers.try_emplace(keyOf(right_[b], right_.rootOf(right_[b].graph)), b);
            !isNew)
          at->second = several;
    for (Index a = 0; a < left_.size(); ++a) {
      if (!isOp(left_[a]))
        continue;
      const auto found =
          bearers.find(keyOf(left_[a], matching_.ofLeft[left_.rootOf(left_[a].graph)]));
      const Index b = found == bearers.end() ? several : found->second;
      if (b != several && matching_.ofLeft[a] != b &&
          (!areOpen(a, b) || left_[a].family != right_[b].family))
        return true;
    }
    return false;
  }

  /// False where an op would come before its source, or after its reader.
  static bool keepsOrder(const Vertex &vertex, const std::vector<Index> &partners, Index other) {
    return llvm::all_of(firstLinks(vertex, Upstream),
                        [&](Link link) { return partners[link.vertex] < other; }) &&
           llvm::all_of(firstLinks(vertex, Downstream), [&](Link link) {
             return partners[link.vertex] == none || partners[link.vertex] > other;
           });
  }

  bool meets(const Demands &demands, Index a, Index b, Direction onwards) const {
    if (left_[a].family != right_[b].family ||
        (demands.sameShape && !canBeEqual(left_.shapeOf(a), right_.shapeOf(b))))
      return false;
    const std::optional<double> likeness = likenessOfWeights(left_[a], right_[b]);
    if (likeness > convincingLikeness)
      return true;
    if ((likeness && demands.likeWeights) || demands.witness == Witness::Weights)
      return false;
    if (demands.witness == Witness::WeightsOrView &&
        left_[a].nearView[onwards] != right_[b].nearView[onwards])
      return false;
    return !liesElsewhere(left_[a], right_[b], Upstream) &&
           !liesElsewhere(left_[a], right_[b], Downstream);
  }

  /// All their neighbours that way are paired, but with others.
  bool liesElsewhere(const Vertex &ours, const Vertex &theirs, Direction direction) const {
    const llvm::ArrayRef<Link> a = ours.links[direction];
    const llvm::ArrayRef<Link> b = theirs.links[direction];
    if (a.empty() || b.empty() || std::max(a.size(), b.size()) > mostLinks)
      return false;
    return llvm::all_of(a, [&](Link link) { return matching_.ofLeft[link.vertex] != none; }) &&
           llvm::all_of(b, [&](Link other) {
             const Index partner = matching_.ofRight[other.vertex];
             return partner != none &&
                    llvm::none_of(a, [&](Link link) { return link.vertex == partner; });
           });
  }

  void spread(const Demands &demands) {
    walk(Downstream, demands);
    walk(Upstream, demands);
  }

  /// Looks for each open vertex beyond the partners of the paired ones that it follows.
  void walk(Direction direction, const Demands &demands) {
    // By vertex: itself if it is paired, else the nearest paired one behind it.
    std::vector<Index> anchors(left_.size(), none);
    std::vector<Index> candidates;
    for (Index count = 0; count < left_.size(); ++count) {
      job_.throwIfCancelled();
      const Index a = direction == Downstream ? count : left_.size() - 1 - count;
      if (matching_.ofLeft[a] == none) {
        candidates.clear();
        ++search_;
        size_t tried = 0;
        for (const Link link : left_[a].links[opposite(direction)]) {
          const Index anchor = anchors[link.vertex];
          if (anchor == none || ++tried > mostLinks)
            continue;
          gather(matching_.ofLeft[anchor], direction, demands.bridgesGaps, candidates);
          if (demands.bridgesGaps && (anchors[a] == none || anchor == link.vertex))
            anchors[a] = anchor;
        }
        std::erase_if(candidates, [&](Index b) { return !meets(demands, a, b, direction); });
        if (!candidates.empty())
          pair(a, likest(a, candidates, direction));
      }
      if (matching_.ofLeft[a] != none)
        anchors[a] = a;
    }
  }

  /// Adds the open vertices next to `start`, and perhaps those beyond them, the nearest first.
  void gather(Index start, Direction direction, bool goesOn, std::vector<Index> &found) {
    size_t next = found.size();
    const size_t limit = next + mostCandidates;
    for (Index from = start; found.size() < limit; from = found[next++]) {
      const llvm::ArrayRef<Link> links = right_[from].links[direction];
      size_t &first = firstOpen_[from][direction];
      while (first < links.size() && matching_.ofRight[links[first].vertex] != none)
        ++first;
      for (const Link link : links.drop_front(first).take_front(mostCandidates))
        if (matching_.ofRight[link.vertex] == none &&
            std::exchange(seenFor_[link.vertex], search_) != search_)
          found.push_back(link.vertex);
      if (!goesOn || next == found.size())
        break;
    }
  }

  /// The first of the best.
  Index likest(Index a, const std::vector<Index> &candidates, Direction onwards) const {
    if (candidates.size() == 1)
      return candidates.front();
    const Vertex &ours = left_[a];
    const auto meritOf = [&](Index b) {
      const Vertex &theirs = right_[b];
      const double likeness = likenessOfWeights(ours, theirs).value_or(0);
      return std::tuple(agreement(ours, theirs), likeness > convincingLikeness ? likeness : 0,
                        !ours.node->name.empty() && ours.node->name == theirs.node->name,
                        ours.farView[onwards] == theirs.farView[onwards],
                        ours.nearView[onwards] == theirs.nearView[onwards],
                        left_.shapeOf(a) == right_.shapeOf(b));
    };
    const auto merits = llvm::to_vector(llvm::map_range(candidates, meritOf));
    return candidates[llvm::max_element(merits) - merits.begin()];
  }

  /// How far their neighbours are partners. One that has few others to choose from counts more.
  double agreement(const Vertex &ours, const Vertex &theirs) const {
    double sum = 0;
    for (const Direction direction : {Upstream, Downstream}) {
      for (const Link link : firstLinks(ours, direction)) {
        double best = 0;
        for (const Link other : firstLinks(theirs, direction))
          if (matching_.ofLeft[link.vertex] == other.vertex)
            best = std::max(best, link.port == other.port ? 1 : 0.5);
        sum += best / static_cast<double>(left_[link.vertex].links[opposite(direction)].size());
      }
    }
    return sum;
  }

  /// Casts follow the ops around them: first those that they lead to, then those they come from.
  void pairCasts() {
    const auto tryPair = [&](Index a, Index b) {
      if (a != none && b != none && left_[a].isCast && areOpen(a, b) &&
          left_[a].family == right_[b].family)
        pair(a, b);
    };
    const auto producerOf = [](const Outline &outline, Index vertex, const Port &input) {
      return input.tensor == none
                 ? none
                 : outline.vertexOf(outline[vertex].graph,
                                    outline.graphOf(vertex).tensors[input.tensor].producer);
    };
    for (Index a = left_.size(); a-- > 0;)
      if (const Index b = matching_.ofLeft[a]; b != none && left_[a].node)
        for (const auto [ours, theirs] : llvm::zip(left_[a].node->inputs, right_[b].node->inputs))
          tryPair(producerOf(left_, a, ours), producerOf(right_, b, theirs));

    const auto openCastsOf = [](const Outline &outline, const std::vector<Index> &partners,
                                Index vertex, Index tensor) {
      llvm::SmallVector<Index> casts;
      for (const Index reader : outline.graphOf(vertex).tensors[tensor].consumers)
        if (const Index cast = outline.vertexOf(outline[vertex].graph, reader);
            outline[cast].isCast && partners[cast] == none && casts.size() < mostCandidates)
          casts.push_back(cast);
      return casts;
    };
    for (Index a = 0; a < left_.size(); ++a)
      if (const Index b = matching_.ofLeft[a]; b != none && left_[a].node)
        for (const auto [ours, theirs] : llvm::zip(left_[a].node->outputs, right_[b].node->outputs))
          for (const auto others = openCastsOf(right_, matching_.ofRight, b, theirs);
               const Index cast : openCastsOf(left_, matching_.ofLeft, a, ours))
            for (const Index other : others)
              tryPair(cast, other);
  }

  const Outline &left_;
  const Outline &right_;
  const Job &job_;
  Matching matching_;
  /// By the right's vertex and direction: all links before this one lead to what is paired.
  std::vector<std::array<size_t, 2>> firstOpen_;
  /// By the right's vertex: the last search that found it.
  std::vector<size_t> seenFor_;
  size_t search_ = 0;
};

} // namespace

Matching match(const Outline &left, const Outline &right, bool shareIds, const Job &job) {
  return Matcher(left, right, job).run(shareIds);
}

} // namespace quantlens::snapshot
