#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using Keel.Unity.Editor;
using UnityEditor;
using UnityEngine;

namespace Keel.Tests
{
    /// <summary>These look at the API as Unity compiles it, with the engine's attributes.</summary>
    internal static class UnityMathsTests
    {
        private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields()
            .Select(field => (OpCode)field.GetValue(null)).ToDictionary(code => code.Value);

        [Test]
        public static void AFixedIsEditedInTheInspectorAsExactText()
        {
            using var unity = new FakeUnity(isEditor: true);
            object value = Activator.CreateInstance(InUnity("Fixed"));
            string Type(string? text)
            {
                if (text is not null)
                {
                    GUILayout.TestInput["Rate"] = text;
                }
                new FixedDrawer().OnGUI(default, SerializedProperty.TestOf("Rate", value), new GUIContent("Rate"));
                return value.ToString();
            }

            Expect.Equal("123456789.000000001", Type(" 123456789.000000001 "));
            Expect.Items("-0.1 -0.1 -0.1 -0.1", new[] { Type("-0.1"), Type("much"), Type("3e9"), Type(null) }.ToList());
            Expect.Equal("Rate: -0.1", GUILayout.TestDrawn.Last());
            Expect.Holds("Rate keeps its value", Debug.TestConsole[0]);
            Expect.Holds("3e9", Debug.TestConsole[1]);
        }

        [Test]
        public static void ArithmeticAndDiceReachNothingThatBurstRefuses()
        {
            bool IsManaged(Type type) => type == typeof(decimal) || type.IsByRefLike || !type.IsValueType;
            MethodInfo[] numeric = new[] { "Fixed", "SeededRandom" }
                .SelectMany(name => InUnity(name).GetMethods()).Where(method => method.DeclaringType.IsValueType
                    && !method.GetParameters().Append(method.ReturnParameter).Any(one => IsManaged(one.ParameterType)))
                .ToArray();
            Expect.Items("", new[] { "Sqrt", "op_Division", "Between" }.Except(numeric.Select(method => method.Name)));
            Expect.Items("", numeric.SelectMany(ManagedWork).Distinct());
            Expect.That(ManagedWork(InUnity("Fixed").GetMethod("Parse")).Any());
        }

        private static Type InUnity(string name) => Assembly.Load("Keel.Api.InUnity").GetType("Keel." + name);

        /// <summary>The throws, texts and objects in a method and in those of Keel's that it calls.</summary>
        private static IEnumerable<string> ManagedWork(MethodBase method)
        {
            bool isCompiled = !method.IsDefined(typeof(global::Unity.Burst.BurstDiscardAttribute))
                && method.DeclaringType.Namespace.StartsWith("Keel", StringComparison.Ordinal);
            byte[] body = (isCompiled ? method.GetMethodBody()?.GetILAsByteArray() : null) ?? Array.Empty<byte>();
            for (int at = 0; at < body.Length;)
            {
                OpCode code = Codes[body[at] == 0xFE ? (short)(0xFE00 | body[at + 1]) : body[at]];
                at += code.Size;
                MethodBase? called = code.OperandType == OperandType.InlineMethod
                    ? method.Module.ResolveMethod(BitConverter.ToInt32(body, at))
                    : null;
                if (code.Name is "throw" or "ldstr" or "box" or "newarr" or "ldftn"
                    || (code == OpCodes.Newobj && !called!.DeclaringType.IsValueType))
                {
                    yield return $"{code.Name} in {method.Name}";
                    yield break;
                }
                foreach (string work in called is null ? Enumerable.Empty<string>() : ManagedWork(called))
                {
                    yield return work;
                }
                at += code.OperandType switch
                {
                    OperandType.InlineNone => 0,
                    OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                    OperandType.InlineVar => 2,
                    OperandType.InlineI8 or OperandType.InlineR => 8,
                    OperandType.InlineSwitch => 4 + (4 * BitConverter.ToInt32(body, at)),
                    _ => 4,
                };
            }
        }
    }
}
