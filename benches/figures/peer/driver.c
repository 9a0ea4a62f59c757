// Steps an exported scene in MuJoCo, with the cup's, the magnet's or the fingers' forces applied as boardtwin does.
//
//   driver MODEL STEPS [PIECE SPEED] < commands
// Steps are counted at 2 ms, whatever the model's own. Each command is a line: the step that it holds from,
// five controls, and whether the tool is on. Controls that the robot lacks are ignored. The
// controls go evenly from one line to the next. It prints three lines: with WATCH=PIECE set, that
// piece's lag at every step; the loop's time; and each piece's x and y at the end. Lengths are in mm.
#include <math.h>
#include <mujoco/mujoco.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CONTROLS = 5 };

typedef struct { long step; double controls[CONTROLS]; int is_on; } Command;

static const double OUR_STEP = 0.002;

static mjModel *m;
static mjData *d;
static int first_piece;

static double number(const char *name) {
    int id = mj_name2id(m, mjOBJ_NUMERIC, name);
    return id < 0 ? 0 : m->numeric_data[m->numeric_adr[id]];
}

static double *velocity_of(int body) { return d->qvel + m->body_dofadr[body]; }

// Two upright dipoles, and the felt. A force too small to move a piece is left out, so that it can sleep.
static void pull_pieces(const double *pole, double strength, double drag) {
    for (int body = first_piece; body < m->nbody; body++) {
        double *load = d->xfrc_applied + 6 * body, *base = d->xpos + 3 * body, offset[3], lever[3];
        mju_sub3(offset, base, pole);
        double aside = offset[0] * offset[0] + offset[1] * offset[1], above = offset[2] * offset[2], span = aside + above;
        double scale = -strength / (2 * span * span * span * sqrt(span)), sideways = scale * (4 * above - aside);
        double lift = scale * offset[2] * (2 * above - 3 * aside);
        double holds = 0.5 * m->geom_friction[3 * m->body_geomadr[body]] * (9.81 * m->body_mass[body] - lift);
        mju_zero(load, 6);
        if (sideways * sideways * aside < holds * holds) continue;
        for (int axis = 0; axis < 2; axis++) load[axis] = sideways * offset[axis] - drag * velocity_of(body)[axis];
        load[2] = lift;
        mju_sub3(lever, base, d->xipos + 3 * body);
        mju_cross(load + 3, lever, load);
    }
}

// A spring between the lip and the top of the token under it: it only presses, unless the vacuum holds.
static void work_cup(const double *tip, const double *tip_speed, int is_on, double pressing) {
    for (int body = first_piece; body < m->nbody; body++) {
        double *load = d->xfrc_applied + 6 * body, *size = m->geom_size + 3 * m->body_geomadr[body], gap[3];
        mju_sub3(gap, tip, d->xpos + 3 * body);
        gap[2] -= 2 * size[1];
        mju_zero(load, 6);
        if (gap[0] * gap[0] + gap[1] * gap[1] > size[0] * size[0] || gap[2] > (is_on ? 0.003 : 0)) continue;
        double dt = m->opt.timestep, stiffest = 0.35 * m->body_mass[body] / (dt * dt);
        for (int axis = 0; axis < 3 && is_on; axis++)
            load[axis] = stiffest * (gap[axis] + 1.2 * dt * (tip_speed[axis] - velocity_of(body)[axis]));
        load[2] = gap[2] < 0 ? pressing * gap[2] : load[2];
    }
}

// A spring keeps the piece that the fingers closed on where it then was in the hand, and another keeps it upright.
static void work_fingers(const double *tip, const double *hand, const double *tip_speed, int is_on) {
    static int held;
    static double place[3];
    double gap[3];
    if (held && !is_on) mju_zero(d->xfrc_applied + 6 * held, 6), held = 0;
    for (int body = first_piece; body < m->nbody && is_on && !held; body++) {
        mju_sub3(gap, d->xipos + 3 * body, tip);
        if (mju_norm3(gap) < 0.012) held = body, mju_mulMatTVec3(place, hand, gap);
    }
    if (!held) return;
    mju_mulMatVec3(gap, hand, place);
    double dt = m->opt.timestep, stiffest = 0.35 * m->body_mass[held] / (dt * dt);
    for (int axis = 0; axis < 3; axis++) {
        double stretch = tip[axis] + gap[axis] - d->xipos[3 * held + axis];
        d->xfrc_applied[6 * held + axis] = stiffest * (stretch + 1.2 * dt * (tip_speed[axis] - velocity_of(held)[axis]));
    }
    const double *turned = d->xmat + 9 * held, lean[3] = {turned[5], -turned[2], 0};
    const double righting = 0.35 * m->body_inertia[3 * held] / (dt * dt);
    for (int axis = 0; axis < 3; axis++)
        d->xfrc_applied[6 * held + 3 + axis] = righting * (lean[axis] - 1.2 * dt * d->cvel[6 * held + axis]);
}

static int read_command(Command *command) {
    if (scanf("%ld", &command->step) != 1) return 0;
    for (int i = 0; i < CONTROLS; i++) if (scanf("%lf", command->controls + i) != 1) return 0;
    return scanf("%d", &command->is_on) == 1;
}

// A run that goes unstable shows in where its pieces end.
static void ignore(const char *warning) {}

int main(int count, char **arguments) {
    mju_user_warning = ignore;
    char error[500];
    if (!(m = mj_loadXML(arguments[1], NULL, error, sizeof error))) return puts(error), 1;
    // No link hits anything in this game, so MuJoCo is spared looking.
    for (int geom = 0; geom < m->ngeom; geom++) if (!m->geom_contype[geom]) m->geom_conaffinity[geom] = m->body_conaffinity[m->geom_bodyid[geom]] = 0;
    d = mj_makeData(m);
    while (m->body_dofnum[first_piece] != 6) first_piece++;
    static Command commands[1 << 17];
    Command *now = commands, *last = commands;
    while (read_command(last)) last++;
    last--;
    const int has_fingers = number("gripper_squeeze") > 0, wanted = has_fingers ? CONTROLS : 3, driven = m->nu < wanted ? m->nu : wanted;

    // The robot goes to its first place out of the pieces' reach, as a real one starts there.
    for (int step = 0; step < 200; step++) mju_copy(d->ctrl, now->controls, driven), mj_step(m, d);
    if (count > 4) velocity_of(first_piece + atoi(arguments[3]))[0] = atof(arguments[4]) / 1000;

    const double *tool = d->site_xpos + 3 * mj_name2id(m, mjOBJ_SITE, "tool"), dt = m->opt.timestep;
    const double *hand = d->site_xmat + 9 * mj_name2id(m, mjOBJ_SITE, "tool");
    const double strength = number("magnet_pull") * pow(number("magnet_distance"), 4), residual = number("magnet_residual");
    const double rise = 1 - exp(-dt / number("magnet_rise_time")), drag = number("felt_drag"), pressing = number("cup_stiffness");
    const int watched = getenv("WATCH") ? first_piece + atoi(getenv("WATCH")) : 0;
    double current = 0, before[3], speed[3];
    struct timespec start, end;
    mju_copy3(before, tool);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (double step = 0, steps = atol(arguments[2]); step < steps; step += dt / OUR_STEP) {
        while (now < last && now[1].step <= step) now++;
        double share = now < last ? fmax(0, (step - now->step) / (now[1].step - now->step)) : 0;
        for (int i = 0; i < driven; i++) d->ctrl[i] = now->controls[i] + share * (now[1].controls[i] - now->controls[i]);
        // The first half of a step brings the places up to date.
        mj_step1(m, d);
        if (strength) {
            current += (now->is_on - current) * rise;
            pull_pieces(tool, strength * (residual + (1 - residual) * current), drag);
        } else {
            mju_sub3(speed, tool, before);
            mju_scl3(speed, speed, 1 / dt);
            mju_copy3(before, tool);
            if (has_fingers) work_fingers(tool, hand, speed, now->is_on);
            else work_cup(tool, speed, now->is_on, pressing);
        }
        if (watched) printf("%.4f ", 1000 * hypot(tool[0] - d->xpos[3 * watched], tool[1] - d->xpos[3 * watched + 1]));
        mj_step2(m, d);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("\n%.6f\n", end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec));
    for (int body = first_piece; body < m->nbody; body++) printf("%.4f %.4f ", 1000 * d->xpos[3 * body], 1000 * d->xpos[3 * body + 1]);
    puts("");
}
