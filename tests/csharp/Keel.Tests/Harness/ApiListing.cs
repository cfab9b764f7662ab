#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Keel.Tests
{
    /// <summary>
    /// All that a game's code can depend on, one promise a line. An addition adds lines and changes none, unless it
    /// would break a game, as a new member of an interface does.
    /// </summary>
    internal static class ApiListing
    {
        private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
            | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private static readonly string[] Assemblies = { "Keel.Native", "Keel.Api", "Keel.Unity", "Keel.Unity.Editor" };

        public static void Print()
        {
            IEnumerable<string> lines = Assemblies.SelectMany(name => Assembly.Load(name).GetExportedTypes())
                .Where(type => !Has(type, "CompilerGeneratedAttribute"))
                .SelectMany(type => Promises(type).Select(promise => $"{Name(type)}: {promise}"));
            Console.WriteLine(string.Join("\n", lines.OrderBy(line => line, StringComparer.Ordinal)));
        }

        private static IEnumerable<string> Promises(Type type)
        {
            MethodBase[] methods = type.GetMembers(Declared).OfType<MethodBase>().Where(IsVisible)
                .Where(method => !type.IsSubclassOf(typeof(Delegate)) || method.Name == "Invoke").ToArray();
            // Whoever implements or derives from it must supply what it inherits too.
            string[] demanded = (type.IsInterface ? type.GetInterfaces() : Type.EmptyTypes).Append(type)
                .SelectMany(one => one.GetMethods(Declared & ~BindingFlags.DeclaredOnly))
                .Where(method => method.IsAbstract && IsVisible(method)).Select(method => method.Name).ToArray();
            Array.Sort(demanded, StringComparer.Ordinal);
            IEnumerable<Type> bases = type.IsEnum ? Type.EmptyTypes : type.GetInterfaces().Concat(Ancestors(type));
            string heading = $"{Kind(type)}{Constraints(type.GetGenericArguments())} in {type.Assembly.GetName().Name}"
                + (demanded.Length > 0 ? " that demands " + string.Join(", ", demanded) : "");
            return bases.Where(one => one.IsVisible).Select(one => "is " + Name(one))
                .Append(heading)
                .Concat(Usage(type))
                .Concat(methods.Select(Signature))
                .Concat(type.GetFields(Declared)
                    .Where(field => (field.IsPublic || field.IsFamily) && !field.IsSpecialName).Select(Signature));
        }

        private static bool IsVisible(MethodBase method) =>
            method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly;

        private static IEnumerable<Type> Ancestors(Type type) =>
            type.BaseType is { } parent && parent != typeof(object) && parent != typeof(ValueType)
                ? Ancestors(parent).Append(parent)
                : Type.EmptyTypes;

        private static IEnumerable<string> Usage(Type type) =>
            type.GetCustomAttributes<AttributeUsageAttribute>(inherit: false).Select(usage =>
                $"marks {usage.ValidOn}{When(usage.AllowMultiple, ", repeatedly")}{When(usage.Inherited, ", and heirs")}");

        private static string Kind(Type type) =>
            type.IsInterface ? "interface"
            : type.IsEnum ? $"{When(Has(type, "FlagsAttribute"), "flags ")}enum of {Name(Enum.GetUnderlyingType(type))}"
            : type.IsValueType ? When(IsReadOnly(type), "readonly ")
                + When(Has(type, "IsByRefLikeAttribute"), "ref ") + When(IsUnmanaged(type), "unmanaged ") + "struct"
            : type.IsAbstract && type.IsSealed ? "static class"
            : When(type.IsAbstract, "abstract ") + When(type.IsSealed, "sealed ") + "class";

        // Unity serializes no readonly field, so a struct that it stores marks each of its methods instead.
        private static bool IsReadOnly(Type type) => Has(type, "IsReadOnlyAttribute")
            || (type.IsSerializable && type.GetFields(Declared).All(field => field.IsPrivate)
                && type.GetMethods(Declared).All(method => method.IsStatic || Has(method, "IsReadOnlyAttribute")));

        // Jobs hold such structs, and commands and saves their bytes.
        private static bool IsUnmanaged(Type type) => type.IsPrimitive || type.IsPointer || (type.IsValueType
            && !type.IsGenericParameter && !Has(type, "IsByRefLikeAttribute")
            && type.GetFields(Declared).All(field => field.IsStatic || IsUnmanaged(field.FieldType)));

        private static string Signature(FieldInfo field) => field.IsLiteral
            ? $"const {field.Name} = {Literal(field.GetRawConstantValue())}"
            : $"{When(field.IsStatic, "static ")}{When(field.IsInitOnly, "readonly ")}{Name(field.FieldType)} {field.Name}";

        private static string Signature(MethodBase method)
        {
            Type[] generics = method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;
            string modifiers = When(!method.IsPublic, "protected ") + When(method.IsStatic, "static ")
                + When(method.IsVirtual && !method.IsFinal && !method.DeclaringType.IsSealed, "virtual ")
                + When(Has(method, "ExtensionAttribute"), "extension ")
                + When(method.GetCustomAttribute<ObsoleteAttribute>() is { IsError: true }, "forbidden ");
            string result = method is MethodInfo returning ? " -> " + TypeOf(returning.ReturnParameter) : "";
            string parameters = string.Join(", ", method.GetParameters().Select(
                one => $"{TypeOf(one)} {one.Name}{(one.IsOptional ? " = " + Literal(one.RawDefaultValue) : "")}"));
            return $"{modifiers}{method.Name}{Arguments(generics)}({parameters}){result}{Constraints(generics)}";
        }

        private static string TypeOf(ParameterInfo parameter)
        {
            bool IsMarked(string attribute) =>
                parameter.CustomAttributes.Any(one => one.AttributeType.Name == attribute);

            string passing = !parameter.ParameterType.IsByRef ? When(IsMarked("ParamArrayAttribute"), "params ")
                : parameter.IsOut ? "out " : IsMarked("IsReadOnlyAttribute") ? "in " : "ref ";
            IList<string?>? items = parameter.GetCustomAttribute<TupleElementNamesAttribute>()?.TransformNames;
            return passing + Name(parameter.ParameterType) + (items is null ? "" : $" of ({string.Join(", ", items)})");
        }

        private static string Constraints(Type[] generics) => string.Concat(generics.Select(generic =>
        {
            IEnumerable<string> demands = generic.GetGenericParameterConstraints().Select(Name)
                .Append(generic.GenericParameterAttributes.ToString())
                .Append(When(Has(generic, "IsUnmanagedAttribute"), "unmanaged"))
                .Select(Shorten).Where(demand => demand.Length > 0);
            return When(demands.Any(), $" where {generic.Name} : {string.Join(", ", demands)}");
        }));

        private static string Shorten(string demand) => demand switch
        {
            "None" or "ValueType" => "",
            "NotNullableValueTypeConstraint, DefaultConstructorConstraint" => "struct",
            _ => demand.Replace("ReferenceTypeConstraint", "class").Replace("DefaultConstructorConstraint", "new()"),
        };

        /// <summary>Without the namespace of Keel or of .NET's core.</summary>
        private static string Name(Type type)
        {
            if (type.HasElementType)
            {
                return Name(type.GetElementType()) + When(type.IsArray, "[]") + When(type.IsPointer, "*");
            }
            bool isUsual = !type.IsNested && type.Namespace is "Keel" or "System" or "System.Collections.Generic";
            string outer = type.IsGenericParameter || isUsual ? ""
                : (type.IsNested ? Name(type.DeclaringType) : type.Namespace) + ".";
            return outer + type.Name.Split('`')[0] + Arguments(type.GetGenericArguments());
        }

        private static string Arguments(Type[] types) =>
            When(types.Length > 0, $"<{string.Join(", ", types.Select(Name))}>");

        private static string Literal(object? value) =>
            value is string text ? $"\"{text}\"" : value is null ? "default"
            : Convert.ToString(value, CultureInfo.InvariantCulture);

        // By name, since the compiler puts a copy of some of these attributes into each assembly.
        private static bool Has(MemberInfo member, string attribute) =>
            member.CustomAttributes.Any(one => one.AttributeType.Name == attribute);

        private static string When(bool holds, string text) => holds ? text : "";
    }
}
