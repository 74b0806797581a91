/* Cuts a series wherever it might step, and then joins pieces until every step that is left is too
 * much for chance: in its size, and in how the values line up, which heavy tails can't fake. */
#include "tool/report/cutting.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Pieces that one line fits as well are joined first. */
static const double beyond_any_doubt = 1000;

/* A step must pass two tests, so the weaker one can be this many times more lenient. */
static const double order_leniency = 2;

static const double stark_step = 0.14, most_chance = 0.05; /* the first is log(1.15) */

/* A shorter piece may itself be strays. */
enum { FEWEST_FOR_A_LEVEL = 4 };

/* What is known of the step into a piece. */
struct joint {
    bool known;
    double saving; /* in cost, against one piece for both */
    double order;  /* the chance that strays would line up so, as a logarithm like all here */
};

static void pool_noise(struct cutting *cutting)
{
    double squares = 0, products = 0, freedom = 0;

    for (const struct piece *piece = cutting->pieces; piece < cutting->pieces + cutting->count;
         piece++) {
        squares += piece->squares;
        products += piece->products;
        freedom += piece->kept - 1 - (piece->spread > 0);
    }
    cutting->freedom = fmax(freedom, 1);
    cutting->variance = fmax(squares / cutting->freedom, 1e-18);

    double likeness = fmin(fmax(products / fmax(squares, 1e-18), 0), 0.9);

    cutting->wander = (1 + likeness) / (1 - likeness);
}

/* An upper bound on the tails of Student's t, times the places that a step could have. */
double tr_chance_of_size(const struct cutting *cutting, double change, double weight)
{
    double t = fmax(fabs(change) / sqrt(cutting->variance * cutting->wander * weight), 1e-9),
           n = cutting->freedom;

    return log(2 * (double)(cutting->track.count - 3) / t) + lgamma((n + 1) / 2) - lgamma(n / 2) -
           log(n * M_PI) / 2 - (n - 1) / 2 * log1p(t * t / n);
}

static double weight_at(const struct piece *piece, double position)
{
    double along = position - piece->centre;

    return 1 / piece->kept + (piece->spread > 0 ? along * along / piece->spread : 0);
}

double tr_jump_into(const struct piece *piece)
{
    double between = (double)piece->start - 0.5;

    return tr_piece_at(piece, between) - tr_piece_at(piece - 1, between);
}

static double ways(double all, double chosen)
{
    return lgamma(all + 1) - lgamma(chosen + 1) - lgamma(all - chosen + 1);
}

/* That the values on the later piece's side of the two would fall in it: Fisher's exact test. */
static double chance_of_sides(const struct track *track, const struct piece *after, double jump)
{
    const struct piece *before = after - 1;
    size_t all = after->end - before->start, later = after->end - after->start, past = 0, agree = 0;
    double chance = -INFINITY;

    for (size_t i = before->start; i < after->end; i++) {
        bool is_later = i >= after->start;
        double off = track->values[i] - tr_piece_at(is_later ? after : before, (double)i);
        bool is_past = off / jump + is_later > 0.5;

        past += is_past;
        agree += is_past && is_later;
    }
    for (; agree <= past && agree <= later; agree++) {
        double term = ways((double)past, (double)agree) +
                      ways((double)(all - past), (double)(later - agree)) -
                      ways((double)all, (double)later);

        chance = fmax(chance, term) + log1p(exp(-fabs(chance - term)));
    }
    return chance;
}

/* That strays would agree as closely as the shorter piece's values do. A machine that has two
 * speeds makes them agree, and shows that by other strays at these two levels. */
static double chance_of_agreeing(const struct cutting *cutting, const struct piece *after,
                                 double jump)
{
    const struct track *track = &cutting->track;
    const struct piece *before = after - 1, *end = cutting->pieces + cutting->count;
    double strays = 0, alike = 0;

    for (const struct piece *piece = cutting->pieces; piece < end; piece++) {
        bool too_short = piece != before && piece != after && piece->kept < FEWEST_FOR_A_LEVEL;

        for (size_t i = piece->start; i < piece->end; i++) {
            if (!too_short && !tr_is_stray(track, piece, i))
                continue;
            strays++;
            alike += !tr_is_stray(track, before, i) || !tr_is_stray(track, after, i);
        }
    }

    double each = fmax(2 * TR_STRAY * sqrt(cutting->variance) / fabs(jump), alike / (strays + 1));

    return (fmin(before->kept, after->kept) - 1) * log(fmin(each, 1));
}

/* A slope in noise looks like stairs, and may show as a slope only over three of them. */
static double saving_of(const struct cutting *cutting, const struct piece *after)
{
    const struct piece *before = after - 1, *next = after + 1;
    double apart = before->cost + after->cost;
    double saving = tr_fit_piece(&cutting->track, before->start, after->end).cost - apart;

    if (next == cutting->pieces + cutting->count)
        return saving;

    struct piece three = tr_fit_piece(&cutting->track, before->start, next->end);

    return three.spread > 0 ? fmin(saving, three.cost - apart - next->cost - TR_STEP_COST) : saving;
}

static struct joint joint_into(const struct cutting *cutting, const struct piece *after)
{
    const struct piece *before = after - 1;
    const struct piece *shorter = before->kept < after->kept ? before : after;
    struct joint joint = {true, saving_of(cutting, after), 0};
    double jump = tr_jump_into(after);
    bool within = shorter->start > 0 && shorter->end < cutting->track.count;

    /* Strays could have lined up anywhere within, or else at either end and in either direction. */
    if (fabs(jump) > 0)
        joint.order = chance_of_sides(&cutting->track, after, jump) +
                      chance_of_agreeing(cutting, after, jump) +
                      log(within ? (double)cutting->track.count : 4);
    return joint;
}

/* A few runs can't rule out chance for a whole suite, whatever they show. So there, a stark step
 * need only be as unlikely as the cleanest order that they could have. */
static double chance_allowed(const struct cutting *cutting, double jump)
{
    double count = (double)cutting->track.count, usual = log(cutting->chance);

    if (fabs(jump) < stark_step)
        return usual;
    return fmax(usual, fmin(-ways(count, floor(count / 2)), log(most_chance)));
}

/* Above 0 if the step into this piece is not to be believed. */
static double doubt_of(const struct cutting *cutting, struct joint *joints, size_t index)
{
    const struct piece *after = &cutting->pieces[index];
    struct joint *joint = &joints[index];
    double between = (double)after->start - 0.5;

    if (!joint->known)
        *joint = joint_into(cutting, after);
    if (joint->saving < TR_STEP_COST)
        return beyond_any_doubt - joint->saving;
    return fmax(tr_chance_of_size(cutting, tr_jump_into(after),
                                  weight_at(after - 1, between) + weight_at(after, between)),
                joint->order - log(order_leniency)) -
           chance_allowed(cutting, tr_jump_into(after));
}

/* A cut that suited a short piece may not suit the longer one that it became. */
static void move_cut(struct cutting *cutting, struct joint *joints, size_t index)
{
    if (index == 0 || index >= cutting->count)
        return;

    struct piece *after = &cutting->pieces[index], *before = after - 1;
    size_t at = tr_places_between(&cutting->track, before, after, 2, 0).first;

    if (at != after->start) {
        *before = tr_fit_piece(&cutting->track, before->start, at);
        *after = tr_fit_piece(&cutting->track, at, after->end);
    }
    for (size_t i = index > 1 ? index - 2 : 0; i <= index + 1 && i < cutting->count; i++)
        joints[i].known = false;
}

static bool join_most_doubtful(struct cutting *cutting, struct joint *joints)
{
    size_t worst = 0;
    double most = 0;

    pool_noise(cutting);
    for (size_t i = 1; i < cutting->count; i++) {
        double doubt = doubt_of(cutting, joints, i);

        if (doubt > most) {
            most = doubt;
            worst = i;
        }
    }
    if (!worst)
        return false;

    struct piece *piece = &cutting->pieces[worst];
    size_t rest = --cutting->count - worst;

    piece[-1] = tr_fit_piece(&cutting->track, piece[-1].start, piece->end);
    memmove(piece, piece + 1, rest * sizeof *piece);
    memmove(&joints[worst], &joints[worst + 1], rest * sizeof *joints);
    move_cut(cutting, joints, worst - 1);
    move_cut(cutting, joints, worst);
    return true;
}

struct cutting tr_cut(struct track track, double chance)
{
    struct cutting cutting = {.track = track, .chance = chance};

    cutting.pieces = tr_first_pieces(&track, &cutting.count);

    struct joint *joints = tr_alloc(cutting.count, sizeof *joints);

    while (join_most_doubtful(&cutting, joints))
        continue;
    free(joints);
    return cutting;
}
