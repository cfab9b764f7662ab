#nullable enable
using System.Collections.Generic;
using System.Linq;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel
{
    // Explanations of the rules, for the interface. None of them changes the game.
    public sealed unsafe partial class GameWorld
    {
        /// <summary>Whether a player's action would be allowed now, and each of its requirements.</summary>
        public ActionCheck ExplainAction(uint player, string action, params RuleValue[] arguments)
        {
            using var arena = Arena.Create();
            return new ActionCheck(new RuleCall(arena, knowledge, action, arguments).Answer(this,
                (ulong world, in RuleCall call, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                    keel_world_explain_action(world, player, call.Text, call.Length, call.Arguments, call.Count,
                        RuleCall.Stride, buffer, room, needed)));
        }

        /// <summary>What a player's action would change.</summary>
        public Preview PreviewAction(uint player, string action, params RuleValue[] arguments)
        {
            using var arena = Arena.Create();
            return new Preview(new RuleCall(arena, knowledge, action, arguments).Answer(this,
                (ulong world, in RuleCall call, KeelRuleValue* buffer, nuint room, nuint* needed) =>
                    keel_world_preview_action(world, player, call.Text, call.Length, call.Arguments, call.Count,
                        RuleCall.Stride, buffer, room, needed)));
        }

        /// <summary>What statements would change, such as the call of an effect.</summary>
        public Preview Preview(string statements, params (string Name, RuleValue Value)[] arguments)
        {
            using var arena = Arena.Create();
            return new Preview(new RuleCall(arena, knowledge, statements, arguments).Answer(this,
                (ulong world, in RuleCall call, KeelRuleValue* buffer, nuint room, nuint* needed) => keel_world_preview(
                    world, call.Text, call.Length, call.Arguments, call.Count, RuleCall.Stride, buffer, room, needed)));
        }

        /// <summary>A row's stat, broken down into its base and each modifier.</summary>
        public StatBreakdown ExplainStat(string table, uint row, string stat) =>
            new StatBreakdown(Explain((buffer, room, needed) =>
            {
                using var first = new Utf8(table, nameof(table));
                using var name = new Utf8(stat, nameof(stat));
                return keel_world_explain_stat(
                    Handle, first.Bytes, first.Length, row, name.Bytes, name.Length, buffer, room, needed);
            }));

        /// <summary>Why a rule would or would not fire for a row now. A rule with no table needs no row.</summary>
        public RuleExplanation ExplainRule(string rule, uint row = 0) =>
            new RuleExplanation(Explain((buffer, room, needed) =>
            {
                using var name = new Utf8(rule, nameof(rule));
                return keel_world_explain_rule(Handle, name.Bytes, name.Length, row, buffer, room, needed);
            }));

        /// <summary>Why a row's machine would or would not take each transition at its next step.</summary>
        public MachineExplanation ExplainMachine(string table, uint row, string machine) =>
            new MachineExplanation(Explain((buffer, room, needed) =>
            {
                using var first = new Utf8(table, nameof(table));
                using var name = new Utf8(machine, nameof(machine));
                return keel_world_explain_machine(
                    Handle, first.Bytes, first.Length, row, name.Bytes, name.Length, buffer, room, needed);
            }));

        /// <summary>
        /// Replaces what names and messages become in the text of explanations. It is no part of the game's state.
        /// </summary>
        public void SetTranslations(IEnumerable<KeyValuePair<string, string>> translations)
        {
            using var arena = Arena.Create();
            var call = new RuleCall(
                arena, null, "", translations.Select(pair => (pair.Key, (RuleValue)pair.Value)).ToArray());
            Check(keel_world_set_translations(Handle, call.Arguments, call.Count, RuleCall.Stride));
        }

        private RuleValue Explain(FillCall<KeelRuleValue> fill) => default(RuleCall).Answer(this,
            (ulong _, in RuleCall _, KeelRuleValue* buffer, nuint room, nuint* needed) => fill(buffer, room, needed));
    }
}
