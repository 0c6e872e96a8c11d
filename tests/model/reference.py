"""The network in its plainest form: one frame at a time, with no packing, skipping, grouping or bf16."""

import numpy as np
import torch
from torch.nn import functional

from alphastar.game.action import HEADS, MAX_DELAY, MAX_SELECTED, USES_HEAD
from alphastar.game.masks import CELL_NEEDS, TARGET_NEEDS, can_select
from alphastar.game.rules import FUNCTION_RULES
from alphastar.game.vocabulary import FUNCTION_COUNT, NO_OP
from alphastar.model.quantising import ONE


def levels(array):
    return torch.tensor(array.astype(np.float32)) / ONE


def look_up(table, index):
    return functional.one_hot(torch.tensor(np.int64(index)), table.num_embeddings).float() @ table.weight


def dense(layer, array):
    return levels(array) @ layer.weight + layer.bias


def log_prob(logits, legal, choice):
    return logits.masked_fill(~torch.tensor(legal), -torch.inf).log_softmax(0)[choice]


def encode_units(encoder, entities):
    own = encoder.levels(levels(entities["levels"])) + look_up(encoder.types, entities["type"])
    own = (own + look_up(encoder.orders, entities["order"]) + look_up(encoder.buffs, entities["buff"])).relu()
    is_attended = torch.tensor(entities["attended"] > 0)
    x = own[is_attended]
    for layer in encoder.layers:
        heads = layer.query_key_value(layer.norm(x)).view(len(x), 3, layer.heads, -1).permute(1, 2, 0, 3)
        attended = functional.scaled_dot_product_attention(*heads).transpose(0, 1).flatten(1)
        x = layer.feed_forward(x + layer.out(attended))
    return x, torch.cat([own, torch.zeros_like(own).index_put((is_attended,), x)], 1)


def residual(block, x, inside):
    return ((x + block.second((block.first(x) * inside).relu())) * inside).relu()


def encode_map(encoder, frame, attended):
    """Grids are [D, H, W]."""
    x = encoder.stem(levels(frame.planes[0])).permute(2, 0, 1).clone()
    for entity, vector in zip(frame.entities[frame.entities["attended"] > 0], attended, strict=True):
        x[:, int(entity["row"]), int(entity["column"])] += encoder.scatter(vector)
    skips, inside = [x.relu()], torch.tensor(frame.cells > 0).float()
    for halving in encoder.halvings:
        kernel = halving.weight.view(halving.out_features, 2, 2, -1).permute(0, 3, 1, 2)
        skips.append(functional.conv2d(skips[-1], kernel, halving.bias, stride=2).relu())
        inside = functional.max_pool2d(inside, 2)
    skips[-1] = skips[-1] * inside
    for block in encoder.blocks:
        skips[-1] = residual(block, skips[-1], inside)
    return skips, inside, torch.cat([skips[-1].sum((1, 2)) / inside.sum(), skips[-1].amax((1, 2))])


def encode_scalars(encoder, record):
    state = dense(encoder.state, record["state"]) + look_up(encoder.last_function, record["last_function"])
    state = state + look_up(encoder.last_delay, min(record["last_delay"], MAX_DELAY))
    context = dense(encoder.context, np.concatenate([record["legal"] * ONE, record["goal"]]))
    return state.relu(), (
        context + encoder.order(look_up(encoder.order_items, record["order"]).ravel())
    ).relu()


def remember(core, x, states):
    for place, layer in enumerate(core.layers):
        hidden, cell = states[place]
        keep, admit, reveal, candidate = layer.norm(layer.from_input(x) + hidden @ layer.from_hidden).chunk(4)
        cell = keep.sigmoid() * cell + admit.sigmoid() * (candidate / 2).tanh()
        states[place] = reveal.sigmoid() * cell.tanh(), cell
        x = x + states[place][0]
    return x


def score_function(head, core, context, record, function):
    logit_gate, embedding_gate = head.gates(context).sigmoid().chunk(2)
    hidden = head.trunk(head.project(core)).relu() * logit_gate
    logits = head.logits(hidden)
    for bonus, wanted in zip(head.follow(hidden), record["outstanding_functions"], strict=True):
        logits = logits + bonus * torch.tensor((np.arange(FUNCTION_COUNT) == wanted) & (wanted != NO_OP))
    running = head.project(core) * embedding_gate + look_up(head.chosen, function)
    return log_prob(logits, record["legal"] > 0, function), running


def score_selection(pointer, running, vectors, entities, action):
    keys, query, picks = pointer.keys(vectors), pointer.query(running), action["selected"][: action["count"]]
    legal = np.array([can_select(action["function"], one["type"], one["fitness"]) for one in entities])
    summary = pointer.summarise(keys[picks.tolist()].sum(0) / max(len(picks), 1))
    if not hasattr(pointer, "cell"):
        if not FUNCTION_RULES["selects_many"][action["function"]]:
            return log_prob(keys @ query, legal, picks[0]), summary
        signs = torch.tensor(np.where(np.isin(np.arange(len(legal)), picks), 1, -1))
        return functional.logsigmoid(signs * (keys @ query))[legal].sum(), summary
    keys, legal = torch.cat([keys, pointer.stop[None]]), np.append(legal, False)
    total, last_key, state = 0, torch.zeros_like(query), None
    for pick in [*picks.tolist(), -1][:MAX_SELECTED]:
        state = pointer.cell(torch.cat([query, last_key]), state)
        total = total + log_prob(keys @ (query + state[0]), legal, pick)
        legal[pick], legal[-1], last_key = False, True, keys[pick]
    return total, summary


def score_location(head, running, skips, inside, cells, action):
    running, x = running.relu(), skips[-1]
    for film, block in zip(head.films, head.blocks, strict=True):
        scale, shift = film(running)[:, None, None].chunk(2)
        x = residual(block, (x * (1 + scale) + shift) * inside, inside)
    for doubling, skip in zip(head.doublings, skips[-2::-1], strict=True):
        kernel = doubling.weight.view(2, 2, len(skip), -1).permute(3, 2, 0, 1)
        bias = doubling.bias.view(2, 2, -1).permute(2, 0, 1).repeat(1, *x.shape[1:])
        x = (functional.conv_transpose2d(x, kernel, stride=2) + bias + skip).relu()
    (row, along), (column, across) = (divmod(int(action[axis] * 4 / head.cell_size), 4) for axis in "yx")
    legal = (cells & CELL_NEEDS[action["function"]] > 0).ravel()
    cell = log_prob(head.query(running) @ x.flatten(1), legal, row * cells.shape[1] + column)
    return cell + head.spot(torch.cat([running, x[:, row, column]])).log_softmax(0)[4 * along + across]


def score_frame(network, frame, action, states):
    record, entities, function = frame.frames[0], frame.entities, action["function"]
    attended, vectors = encode_units(network.units, entities)
    skips, inside, pooled_map = encode_map(network.map, frame, attended)
    scalars, context = encode_scalars(network.scalars, record)
    core = remember(
        network.core, network.join(torch.cat([attended.mean(0), pooled_map, scalars, context])), states
    )
    scores = dict.fromkeys(HEADS, torch.zeros(()))
    uses = dict(zip(HEADS, USES_HEAD[function], strict=True))
    scores["function"], running = score_function(network.function, core, context, record, function)
    for head, least in ((network.delay, 1), (network.queued, 0), (network.repeat, 1)):
        if uses[head.name]:
            choice = int(action[head.name]) - least
            scores[head.name] = log_prob(head.logits(running), head.legal, choice)
            running = running + look_up(head.chosen, choice)
    if uses["selected"]:
        scores["selected"], summary = score_selection(network.selected, running, vectors, entities, action)
        running = running + summary
    if uses["target"]:
        logits = network.target.keys(vectors) @ network.target.query(running)
        scores["target"] = log_prob(
            logits, entities["fitness"] & TARGET_NEEDS[function] > 0, action["target"]
        )
    if uses["location"]:
        scores["location"] = score_location(network.location, running, skips, inside, frame.cells[0], action)
    return torch.stack(list(scores.values()))


def score(network, features, lengths, actions):
    """Each frame's log-probability by head, for sequences laid end to end that start with no memory."""
    scores = []
    for first, length in zip(np.cumsum(lengths) - lengths, lengths, strict=True):
        states = [(torch.zeros(network.core.width),) * 2 for _ in network.core.layers]
        for frame in range(first, first + length):
            scores.append(score_frame(network, features.span(frame, frame + 1), actions[frame], states))
    return torch.stack(scores)
